package io.rondo.bench;

import java.io.File;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** Watches this JVM's compiler threads. */
final class Jit {
    private static final Pattern RUNNING_COMPILER = Pattern.compile("\\d+ \\((C[12] Compiler|JVMCI)[^)]*\\) R ");
    private static final long PAUSE_NANOS = 2_000_000;

    private Jit() {}

    /** The time spent on the compilations that have finished. */
    static long totalMillis() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        return compiler == null ? 0 : compiler.getTotalCompilationTime();
    }

    /** Sleeps while a compiler has work: a rank that is bound to one core would otherwise compete with it. */
    static void letFinish(long deadlineNanos) {
        while (deadlineNanos - System.nanoTime() > 0 && isBusy()) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    static boolean isBusy() {
        File[] threads = new File("/proc/self/task").listFiles();
        return threads != null && Arrays.stream(threads).anyMatch(Jit::isRunningCompiler);
    }

    private static boolean isRunningCompiler(File thread) {
        try {
            return RUNNING_COMPILER
                    .matcher(Files.readString(thread.toPath().resolve("stat")))
                    .lookingAt();
        } catch (IOException e) {
            return false; // the thread has ended
        }
    }
}

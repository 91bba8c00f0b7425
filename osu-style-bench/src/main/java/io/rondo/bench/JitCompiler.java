package io.rondo.bench;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.LockSupport;

/** Watches this JVM's compiler threads. */
final class JitCompiler {
    /** Enough of a thread's stat file for its id, its name and its state. */
    private static final int STAT_BYTES = 40;

    private static final long PAUSE_NANOS = 2_000_000;

    private JitCompiler() {}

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

    /** Written plainly, since whatever it calls often is more work for the compiler that it watches. */
    static boolean isBusy() {
        String[] threads = new File("/proc/self/task").list();
        for (int i = 0; threads != null && i < threads.length; i++) {
            if (isRunningCompiler(threads[i])) {
                return true;
            }
        }
        return false;
    }

    private static boolean isRunningCompiler(String thread) {
        byte[] start = new byte[STAT_BYTES];
        try (InputStream in = new FileInputStream("/proc/self/task/" + thread + "/stat")) {
            String stat = new String(start, 0, in.readNBytes(start, 0, start.length), StandardCharsets.ISO_8859_1);
            return stat.contains(") R ") && (stat.contains(" Compiler") || stat.contains("(JVMCI"));
        } catch (IOException e) {
            return false; // the thread has ended
        }
    }
}

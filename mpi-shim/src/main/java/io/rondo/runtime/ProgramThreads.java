package io.rondo.runtime;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a program is over although its JVM is not: {@code main} has returned, and threads that nothing will ever
 * wake, such as those of an idle pool, keep the process alive. A thread that runs, sleeps, reads or has a task scheduled
 * may still call Finalize, so it counts as the program going on.
 */
public final class ProgramThreads {
    private static final long SAMPLE_NANOS = 750_000_000;

    /** A thread that has just been woken still looks asleep, so it takes several samples and a quiet processor. */
    private static final int CONFIRMATIONS = 3;

    private static final long QUIET_CPU_NANOS = SAMPLE_NANOS / 5;

    /** The thread that called Init, and the main thread. */
    final List<Thread> leaders;

    private long sampledNanos = System.nanoTime();
    private long cpuNanos;
    private int idleSamples;

    /** To be made by the thread that calls Init. */
    ProgramThreads() {
        Thread caller = Thread.currentThread();
        Thread main = mainThread();
        leaders = main.equals(caller) ? List.of(caller) : List.of(caller, main);
    }

    /** The class whose {@code main} runs, whether Java was given a class, a jar or a source file. */
    public static String mainClass() {
        StackTraceElement[] stack = mainThread().getStackTrace();
        for (int i = stack.length - 1; i >= 0; i--) {
            if (!isInJdk(stack[i])) {
                return stack[i].getClassName();
            }
        }
        return "java";
    }

    /** Says which threads keep a program that is over alive; null if it is not over. One thread asks again and again. */
    @Nullable
    String abandoned() {
        for (Thread leader : leaders) {
            if (leader.isAlive()) {
                return null;
            }
        }
        if (System.nanoTime() - sampledNanos < SAMPLE_NANOS) {
            return null;
        }
        sampledNanos = System.nanoTime();
        long cpuBefore = cpuNanos;
        cpuNanos = ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .orElse(Duration.ZERO)
                .toNanos();
        String idle = cpuNanos - cpuBefore < QUIET_CPU_NANOS ? namesIfAllIdle() : "";
        idleSamples = idle.isEmpty() ? 0 : idleSamples + 1;
        return idleSamples < CONFIRMATIONS
                ? null
                : "main ended without calling MPI.Finalize, and only idle threads keep the process alive: " + idle;
    }

    /** The threads that are no daemons; empty if any thread of the program can still act. */
    private static String namesIfAllIdle() {
        StringJoiner names = new StringJoiner(", ");
        for (Map.Entry<Thread, StackTraceElement[]> entry :
                Thread.getAllStackTraces().entrySet()) {
            Thread thread = entry.getKey();
            StackTraceElement[] stack = entry.getValue();
            // The JVM's own threads run no Java code, or clean up after the collector.
            if (stack.length == 0
                    || (thread.isDaemon() && thread.getName().startsWith("rondo-"))
                    || thread.getName().startsWith("process reaper")
                    || runs(stack, "java.lang.ref.Reference$")
                    || runs(stack, "jdk.internal.ref.")) {
                continue;
            }
            if (!isIdle(thread.getState(), stack)) {
                return "";
            }
            if (!thread.isDaemon()) {
                names.add(thread.getName());
            }
        }
        return names.toString();
    }

    private static boolean isIdle(Thread.State state, StackTraceElement[] stack) {
        if (state == Thread.State.WAITING) {
            // One in an MPI call waits for another process, and the carrier of a virtual thread is only said to wait.
            return !runs(stack, "io.rondo.progress.") && !runs(stack, "jdk.internal.vm.");
        }
        if (state != Thread.State.TIMED_WAITING) {
            return false;
        }
        // A pool's worker waits with a timeout either for a scheduled task, or merely to retire.
        for (int i = 0; i < stack.length && isInJdk(stack[i]); i++) {
            String type = stack[i].getClassName();
            if (type.endsWith("DelayedWorkQueue")) {
                return false;
            } else if (type.endsWith(".ThreadPoolExecutor$Worker") || type.endsWith(".ForkJoinWorkerThread")) {
                return true;
            }
        }
        return false;
    }

    private static boolean runs(StackTraceElement[] stack, String classPrefix) {
        for (StackTraceElement frame : stack) {
            if (frame.getClassName().startsWith(classPrefix)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isInJdk(StackTraceElement frame) {
        String module = frame.getModuleName();
        return module != null && (module.startsWith("java.") || module.startsWith("jdk."));
    }

    /** The calling thread, if there is no other of that name. */
    private static Thread mainThread() {
        Thread caller = Thread.currentThread();
        if (!caller.getName().equals("main")) {
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                if (thread.getName().equals("main")) {
                    return thread;
                }
            }
        }
        return caller;
    }
}

package io.rondo.runtime;

import io.rondo.bootstrap.Bootstrap;
import io.rondo.diagnostics.Notices;
import io.rondo.os.Linux;
import io.rondo.os.ProcessTree;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.lang.Thread.UncaughtExceptionHandler;
import org.jspecify.annotations.Nullable;

/** Sees to it that, between Init and Finalize, the failure of this rank or of its launcher ends the job, and says why. */
final class ExitGuard implements Runnable {
    private static final int FAILURE = 1;
    private static final long WATCH_MILLIS = 250;

    /** A launcher may ignore an abort or never answer it, and a stream may be locked by a thread that is stuck. */
    private static final long ABORT_MILLIS = 2000;

    /** JVMs that start together reach Init this far apart on a busy host, whatever the user's limit on other waits. */
    private static final long LEAST_START_MILLIS = 5000;

    private final Bootstrap bootstrap;
    private final Notices notices;
    private final ProgramThreads threads = new ProgramThreads();

    // Made beforehand, for an abort on a full heap.
    private final Runtime runtime = Runtime.getRuntime();
    private final String lastWords;

    private final long installedNanos = System.nanoTime();

    /** How long Init may wait for the other ranks; 0 for ever, and once they have come. */
    private volatile long startLimitMillis;

    /** Whether a program that is over is made to exit, instead of failing, since a shutdown hook will finalize. */
    volatile boolean exitsWhenIdle;

    /** Whether others may wait even for a rank that is alone in its job. */
    volatile boolean meetsOtherJobs;

    private volatile boolean lateStartAborts;
    private volatile boolean released;
    private volatile boolean aborting;

    volatile @Nullable Runnable beforeAbort;

    /** Guards the calling thread and the main thread, which may be another. */
    ExitGuard(Bootstrap bootstrap, Notices notices) {
        this.bootstrap = bootstrap;
        this.notices = notices;
        lastWords = notices.line("failed, and the heap is too full to say more: probably an OutOfMemoryError");
        // A process that is alone leaves nobody waiting, so its status stays its own.
        Linux.trapExit(
                notices.line("the program ended without calling MPI.Finalize"), bootstrap.size > 1 ? FAILURE : 0);
        for (Thread thread : threads.leaders) {
            thread.setUncaughtExceptionHandler(new Handler(thread.getUncaughtExceptionHandler()));
        }
        startDaemon("rondo-exit-guard", this);
    }

    /**
     * Prints why the process is about to halt. It goes round {@code System.err}, which a test runner such as Maven's
     * replaces with a stream that loses what it holds at a halt.
     */
    @SuppressWarnings("DefaultCharset") // As System.err.
    static void printFatal(String line) {
        System.out.flush();
        System.err.flush();
        new PrintStream(new FileOutputStream(FileDescriptor.err), true).print(line + "\n");
    }

    /** Reports a hang unless {@link #started} follows in time. No launcher notices a live rank that never calls Init. */
    void limitStart(long timeoutNanos, boolean abort) {
        if (timeoutNanos > 0 && bootstrap.size > 1) {
            lateStartAborts = abort;
            startLimitMillis = Math.max(timeoutNanos / 1_000_000, LEAST_START_MILLIS);
        }
    }

    void started() {
        startLimitMillis = 0;
    }

    /** Reports a hang, and ends the job if asked. */
    void stall(String report, boolean abort) {
        if (abort) {
            abort(FAILURE, report);
        } else {
            notices.say(report + "\n  still waiting; RONDO_STALL_ABORT=1 would end the job here");
        }
    }

    /** Prints the reason and ends the job with this status. It never returns. */
    void abort(int status, String reason) {
        // Only the low byte of a status survives, and a failure must not turn into success that way.
        int exitStatus = status != 0 && (status & 0xff) == 0 ? FAILURE : status & 0xff;
        aborting = true;
        try {
            // The trap speaks if the lines below run out of memory, or find a stream locked.
            Linux.trapExit(lastWords, exitStatus);
            String line = notices.line(reason);
            Linux.trapExit(line, exitStatus);
            startDaemon("rondo-abort", () -> {
                pause(ABORT_MILLIS);
                runtime.halt(exitStatus);
            });
            printFatal(line);
            Linux.untrapExit();
            Runnable action = beforeAbort;
            if (action != null) {
                action.run();
            }
            if (!released) {
                bootstrap.abort(exitStatus, reason);
            }
        } finally {
            runtime.halt(exitStatus);
        }
    }

    /** No rank needs this one any more. To be called before the bootstrap is closed. */
    synchronized void release() {
        released = true;
        Linux.untrapExit();
    }

    /** The guard's thread. */
    @Override
    public void run() {
        // The first look reads much of /proc, which should not slow down an Init that is merely a little late.
        pause(2 * WATCH_MILLIS);
        while (!released) {
            pause(WATCH_MILLIS);
            try {
                lookForTrouble();
            } catch (OutOfMemoryError e) {
                // The program may yet recover, and must stay guarded if it does.
            }
        }
        // Other launchers take their ranks with them, but nothing of the built-in one may be left to do so.
        if (bootstrap.builtInLauncher != 0 && bootstrap.builtInLauncher != Linux.pid()) {
            while (ProcessTree.isAlive(bootstrap.builtInLauncher)) {
                pause(WATCH_MILLIS);
            }
            runtime.halt(FAILURE);
        }
    }

    private synchronized void lookForTrouble() {
        // A launcher answers an abort by hanging up, which is no news.
        if (released || aborting) {
            return;
        }
        String trouble = bootstrap.trouble();
        if (trouble == null && (bootstrap.size > 1 || meetsOtherJobs)) {
            trouble = threads.abandoned();
            if (trouble != null && exitsWhenIdle) {
                startDaemon("rondo-exit", () -> runtime.exit(0));
                return;
            }
        }
        if (trouble != null && !aborting) {
            abort(FAILURE, trouble);
        }
        long limit = startLimitMillis;
        long waited = (System.nanoTime() - installedNanos) / 1_000_000;
        String suspicion = limit > 0 && waited >= LEAST_START_MILLIS ? bootstrap.suspicion() : null;
        if (suspicion != null) {
            notices.sayOnce("suspicion", "Init still waits, and " + suspicion);
        }
        if (limit > 0 && waited >= limit) {
            startLimitMillis = 0;
            stall(
                    "Init has waited " + limit / 1e3 + " s for the other ranks to call it"
                            + "\n  if all ranks of a host exit before MPI.Init, a cluster's launcher may overlook that and wait for ever",
                    lateStartAborts);
        }
    }

    /** A class path with all of the distribution's jars has two packages mpi, in an order that is left to chance. */
    private static String hintOn(Throwable exception) {
        return exception instanceof LinkageError
                        && String.valueOf(exception.getMessage()).matches("(?s)(.*[' ])?mpi[./].*")
                ? "\n  is the right jar on the class path? rondo-mpi.jar has Open MPI's API and mpj.jar has MPJ Express's;"
                        + " name one of them, not lib/*"
                : "";
    }

    private static void startDaemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
    }

    private static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            // A program that interrupts all its threads does not mean to stop this one.
        }
    }

    /** Ends the job after a thread's usual handler has run, even if either of them runs out of memory. */
    private final class Handler implements UncaughtExceptionHandler {
        private final UncaughtExceptionHandler usual;

        Handler(UncaughtExceptionHandler usual) {
            this.usual = usual;
        }

        @Override
        public void uncaughtException(Thread thread, Throwable exception) {
            try {
                usual.uncaughtException(thread, exception);
            } finally {
                if (!released) {
                    try {
                        abort(
                                FAILURE,
                                "uncaught in thread \"" + thread.getName() + "\": " + exception + hintOn(exception));
                    } finally {
                        Linux.trapExit(lastWords, FAILURE);
                        runtime.halt(FAILURE);
                    }
                }
            }
        }
    }
}

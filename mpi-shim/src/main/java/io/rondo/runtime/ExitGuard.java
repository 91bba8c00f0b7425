package io.rondo.runtime;

import io.rondo.bootstrap.Bootstrap;
import io.rondo.diagnostics.Notices;
import io.rondo.os.Linux;
import java.lang.Thread.UncaughtExceptionHandler;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Sees to it that, between Init and Finalize, the failure of this rank or of its launcher ends the job, and says why. */
final class ExitGuard {
    private static final int FAILURE = 1;
    private static final long WATCH_MILLIS = 250;

    /** A launcher may ignore an abort or never answer it, and a stream may be locked by a thread that is stuck. */
    private static final long ABORT_MILLIS = 2000;

    /** JVMs that start together reach Init this far apart on a busy host, whatever the user's limit on other waits. */
    private static final long LEAST_START_MILLIS = 5000;

    private final Bootstrap bootstrap;
    private final Notices notices;
    private volatile boolean released;
    private volatile boolean aborting;
    private volatile @Nullable StartLimit startLimit;

    private record StartLimit(long sinceNanos, long millis, boolean aborts) {}

    private ExitGuard(Bootstrap bootstrap, Notices notices) {
        this.bootstrap = bootstrap;
        this.notices = notices;
    }

    /** Guards the calling thread and the main thread, which may be another. */
    static ExitGuard install(Bootstrap bootstrap, Notices notices) {
        ExitGuard guard = new ExitGuard(bootstrap, notices);
        // A process that is alone leaves nobody waiting, so its status stays its own.
        Linux.trapExit(
                notices.line("the program ended without calling MPI.Finalize"), bootstrap.size() > 1 ? FAILURE : 0);
        guard.catchExceptionsOf(Thread.currentThread());
        if (!isMain(Thread.currentThread())) {
            Thread.getAllStackTraces().keySet().stream()
                    .filter(ExitGuard::isMain)
                    .forEach(guard::catchExceptionsOf);
        }
        startDaemon("rondo-exit-guard", guard::watch);
        return guard;
    }

    /** Reports a hang unless {@link #started} follows in time. No launcher notices a live rank that never calls Init. */
    void limitStart(Duration timeout, boolean abort) {
        if (!timeout.isZero() && bootstrap.size() > 1) {
            startLimit = new StartLimit(System.nanoTime(), Math.max(timeout.toMillis(), LEAST_START_MILLIS), abort);
        }
    }

    void started() {
        startLimit = null;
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
        Linux.untrapExit();
        startDaemon("rondo-abort", () -> {
            pause(ABORT_MILLIS);
            Runtime.getRuntime().halt(exitStatus);
        });
        try {
            System.out.flush();
            notices.say(reason);
            if (!released) {
                bootstrap.abort(exitStatus, reason);
            }
        } finally {
            Runtime.getRuntime().halt(exitStatus);
        }
    }

    /** No rank needs this one any more. To be called before the bootstrap is closed. */
    synchronized void release() {
        released = true;
        Linux.untrapExit();
    }

    private void catchExceptionsOf(Thread guarded) {
        UncaughtExceptionHandler usual = guarded.getUncaughtExceptionHandler();
        guarded.setUncaughtExceptionHandler((thread, exception) -> {
            try {
                usual.uncaughtException(thread, exception);
            } finally {
                if (!released) {
                    abort(FAILURE, "uncaught in thread \"" + thread.getName() + "\": " + exception);
                }
            }
        });
    }

    private void watch() {
        do {
            pause(WATCH_MILLIS);
        } while (lookForTrouble());
    }

    /** Returns whether to look again. */
    private synchronized boolean lookForTrouble() {
        String trouble = released ? null : bootstrap.trouble();
        // A launcher answers an abort by hanging up, which is no news.
        if (trouble != null && !aborting) {
            abort(FAILURE, trouble);
        }
        StartLimit limit = startLimit;
        if (limit != null && (System.nanoTime() - limit.sinceNanos) / 1_000_000 >= limit.millis) {
            startLimit = null;
            stall("Init has waited " + limit.millis / 1e3 + " s for the other ranks to call it", limit.aborts);
        }
        return !released;
    }

    private static boolean isMain(Thread thread) {
        return thread.getName().equals("main");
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
}

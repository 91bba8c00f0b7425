package io.rondo.mpj;

import io.rondo.bootstrap.Bootstraps;
import io.rondo.os.Linux;
import io.rondo.protocol.PointToPoint;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import mpi.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Init and Finalize. Programs may leave Finalize out, or call Init again after it, which the core does not allow. So
 * Finalize is only the core's last barrier, and the process leaves the job when its JVM shuts down.
 */
final class Lifecycle implements Runnable, Thread.UncaughtExceptionHandler {
    /** How long {@code System.exit} before Finalize waits for the other ranks to end as well, before it ends them. */
    private static final long EXIT_PATIENCE_MILLIS = 1000;

    /** The thread that called Init; null before that and after Finalize. */
    static volatile @Nullable Thread initializer;

    /** Whether the barrier has been begun since the last Init. */
    private static volatile boolean finalized;

    /** Whether it has been passed too. */
    private static boolean passed;

    private Lifecycle() {}

    /** Joins the job unless that is done, without the program's noticing. */
    static synchronized void join() {
        if (!mpi.MPI.isInitialized()) {
            mpi.MPI.InitThread(null, mpi.MPI.THREAD_MULTIPLE);
            mpi.MPI.COMM_WORLD.setErrhandler(mpi.MPI.ERRORS_RETURN);
            mpi.MPI.COMM_SELF.setErrhandler(mpi.MPI.ERRORS_RETURN);
            Internal.rank().finishAtExit(new Lifecycle());
        }
    }

    static synchronized void init() {
        if (initializer != null) {
            throw new MPIException("MPI.Init has been called already, and MPI.Finalize has not");
        }
        join();
        if (finalized) {
            pass();
            finalized = false;
            passed = false;
            renew(MPI.COMM_WORLD, mpi.MPI.COMM_WORLD);
            renew(MPI.COMM_SELF, mpi.MPI.COMM_SELF);
        }
        initializer = Thread.currentThread();
    }

    static synchronized void finish() {
        if (initializer != null && !mpi.MPI.isFinalized() && meet()) {
            pass();
        }
        initializer = null;
    }

    /** The shutdown hook. */
    @Override
    public void run() {
        Thread exiting = null;
        for (Map.Entry<Thread, StackTraceElement[]> thread :
                Thread.getAllStackTraces().entrySet()) {
            String name = thread.getKey().getName();
            if (name.startsWith("SIG") && name.endsWith(" handler")) {
                return; // The job is being killed.
            } else if (!name.startsWith("rondo-") && callsExit(thread.getValue())) {
                exiting = thread.getKey();
            } else if (!name.startsWith("rondo-") && thread.getKey().isDaemon()) {
                thread.getKey().setUncaughtExceptionHandler(this);
            }
        }
        if (exiting == null || finalized || othersEndSoon()) {
            leave();
        } else if (System.getenv(Bootstraps.SOCKET_VARIABLE) != null) {
            // As in MPJ Express's one JVM, System.exit ends the job with its status, 0 included. The launcher says so.
            Linux.untrapExit();
        }
    }

    /** Leaving fails the calls that daemon threads are in, which is no news: they were to end with the JVM anyway. */
    @Override
    public void uncaughtException(Thread thread, Throwable exception) {
        if (!(exception instanceof MPIException)) {
            thread.getThreadGroup().uncaughtException(thread, exception);
        }
    }

    private static synchronized void leave() {
        pass();
        try {
            mpi.MPI.Finalize();
        } catch (MPIException e) {
            // An exception in a shutdown hook would leave the exit status at 0.
            System.err.println("rondo: " + e.getMessage());
            Runtime.getRuntime().halt(1);
        }
    }

    private static boolean othersEndSoon() {
        FutureTask<Boolean> meeting = new FutureTask<>(Lifecycle::meet);
        new Thread(meeting, "rondo-meet").start();
        try {
            return meeting.get(EXIT_PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException | ExecutionException | InterruptedException e) {
            return false;
        }
    }

    /** Waits for all ranks to get here. Returns false, sooner, if one turns out to be waiting for this one instead. */
    private static synchronized boolean meet() {
        finalized = true;
        PointToPoint p2p = Internal.rank().p2p;
        p2p.progress.enter();
        try {
            return p2p.finalization.await("Finalize", true);
        } finally {
            p2p.progress.exit();
        }
    }

    /**
     * Finishes the barrier, after beginning it if the program has left Finalize out. From then on the core works as before,
     * and so fails a thread that still waits for a rank that has ended.
     */
    private static void pass() {
        if (passed) {
            return;
        }
        finalized = true;
        PointToPoint p2p = Internal.rank().p2p;
        p2p.progress.enter();
        try {
            p2p.finalization.reopen("Finalize");
            passed = true;
        } finally {
            p2p.progress.exit();
        }
    }

    /** Messages and receives that the program left behind before Finalize must not meet new ones. */
    @SuppressWarnings("ReferenceEquality")
    private static void renew(Comm comm, mpi.Intracomm original) {
        if (comm.core != original) {
            comm.core.free();
        }
        comm.core = original.dup();
        comm.core.setName(original.getName());
    }

    private static boolean callsExit(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            if (frame.getClassName().equals(Runtime.class.getName())
                    && frame.getMethodName().equals("exit")) {
                return true;
            }
        }
        return false;
    }
}

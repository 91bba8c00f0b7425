package io.rondo.launch;

import java.io.IOException;
import java.util.LinkedList;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import mpi.MPI;

/** Rank 1 fails in the way that the argument names, while rank 0 waits for a message from it. */
final class FailingJob {
    static final String WAITING = "rank 0 waits";

    private static final List<long[]> HOARD = new LinkedList<>();

    enum Fault {
        EXCEPTION,
        ABORT,
        KILL,
        RETURN,
        RETURN_WITH_IDLE_THREADS,
        FULL_HEAP,
        EXIT_0,
        EXIT_5,
        EXIT_0_BEFORE_INIT,
        KILL_BEFORE_INIT,
        NEVER_SENDS
    }

    private FailingJob() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Fault fault = Fault.valueOf(args[0]);
        if ("1".equals(System.getenv().getOrDefault("PMIX_RANK", System.getenv("PMI_RANK")))) {
            failEarly(fault);
        }
        MPI.Init(args);
        MPI.COMM_WORLD.barrier();
        if (MPI.COMM_WORLD.getRank() == 1) {
            fail(fault);
            return;
        }
        System.out.println(WAITING);
        MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, 1, 0);
        MPI.Finalize();
    }

    private static void failEarly(Fault fault) throws IOException, InterruptedException {
        if (fault == Fault.EXIT_0_BEFORE_INIT) {
            System.exit(0);
        } else if (fault == Fault.KILL_BEFORE_INIT) {
            killSelf();
        }
    }

    private static void fail(Fault fault) throws IOException, InterruptedException {
        switch (fault) {
            case EXCEPTION -> {
                new Thread(FailingJob::sleepForEver).start();
                throw new IllegalStateException("the matrix is singular");
            }
            case ABORT -> MPI.COMM_WORLD.abort(42);
            case RETURN_WITH_IDLE_THREADS -> {
                Executors.newFixedThreadPool(1).execute(() -> {});
                Executors.newCachedThreadPool().execute(() -> {});
                ForkJoinPool.commonPool().execute(() -> {});
                new Timer("unused timer").purge();
                new Thread(FailingJob::sleepForEver).start();
            }
            case FULL_HEAP -> {
                new Thread(FailingJob::sleepForEver).start();
                while (HOARD.add(new long[4])) {}
            }
            case KILL -> killSelf();
            case EXIT_0 -> System.exit(0);
            case EXIT_5 -> System.exit(5);
            case NEVER_SENDS -> sleepForEver();
            default -> {}
        }
    }

    private static void killSelf() throws IOException, InterruptedException {
        new ProcessBuilder("sh", "-c", "kill -9 " + ProcessHandle.current().pid())
                .start()
                .waitFor();
    }

    private static void sleepForEver() {
        while (!Thread.interrupted()) {
            LockSupport.park();
        }
    }
}

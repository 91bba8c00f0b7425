package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.MostlyWaits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Finalize while other threads, or other ranks, are still in the middle of something. */
class FinalizeIT {
    private static final int LARGE = 1 << 20;

    /** Calls that only another rank could end, which it never does. Each has a thread, which prints how it failed. */
    private static final class Waiters {
        static final int COUNT = 6;

        private final List<Thread> threads = new ArrayList<>();
        private final CountDownLatch started = new CountDownLatch(COUNT);

        Waiters(Intracomm comm, int peer) {
            start(() -> comm.recv(new int[1], 1, MPI.INT, peer, 1));
            start(() -> comm.iRecv(new int[1], 1, MPI.INT, peer, 2).waitFor());
            start(() -> comm.probe(peer, 3));
            start(() -> comm.sSend(new int[1], 1, MPI.INT, peer, 4));
            start(() -> Request.waitAny(new Request[] {comm.iRecv(new int[1], 1, MPI.INT, peer, 6)}));
            start(() ->
                    comm.iRecv(MPI.newIntBuffer(LARGE), LARGE, MPI.INT, peer, 7).waitStatus());
        }

        /** The calls must fail whether or not they have begun; the pause makes it likely that they have. */
        void awaitStart() throws InterruptedException {
            started.await();
            Thread.sleep(100);
        }

        void awaitEnd() throws InterruptedException {
            for (Thread thread : threads) {
                thread.join();
            }
        }

        private void start(Runnable call) {
            Thread thread = new Thread(() -> {
                started.countDown();
                printFailureOf(call);
            });
            thread.setDaemon(true);
            thread.start();
            threads.add(thread);
        }
    }

    /**
     * Each rank finalizes in a shutdown hook, while daemons listen and main makes collectives. Rank 1 is stopped one
     * collective later than rank 0, which is no disagreement.
     */
    static final class Listeners {
        public static void main(String[] args) throws InterruptedException {
            MPI.Init(args);
            Intracomm world = MPI.COMM_WORLD;
            // A rank never turns out to have finalized to itself, so only the hook can end these calls.
            Waiters waiters = new Waiters(MPI.COMM_SELF, 0);
            waiters.awaitStart();
            CountDownLatch mainHasFailed = new CountDownLatch(1);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                MPI.Finalize();
                try {
                    waiters.awaitEnd();
                    mainHasFailed.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }));
            for (int round = 0; round < 3 + world.getRank(); round++) {
                world.bcast(new int[1], 1, MPI.INT, 1);
            }
            new Thread(() -> System.exit(0)).start();
            printFailureOf(() -> MPI.COMM_SELF.recv(new int[1], 1, MPI.INT, 0, 0));
            mainHasFailed.countDown();
        }
    }

    /** Rank 1 finalizes at once, and rank 0 waits for it in every way. */
    static final class EarlyLeaver {
        public static void main(String[] args) throws InterruptedException {
            MPI.Init(args);
            Intracomm world = MPI.COMM_WORLD;
            world.setErrhandler(MPI.ERRORS_RETURN);
            if (world.getRank() == 0) {
                Waiters waiters = new Waiters(world, 1);
                printFailureOf(() -> world.send(new int[LARGE], LARGE, MPI.INT, 1, 5));
                waiters.awaitEnd();
            }
            MPI.Finalize();
        }
    }

    /** A task farm, in which the master waits for any worker, and the sound worker for the master. */
    static final class BugBeforeFinally {
        public static void main(String[] args) {
            MPI.Init(args);
            try {
                int rank = MPI.COMM_WORLD.getRank();
                if (rank == MPI.COMM_WORLD.getSize() - 1) {
                    throw new IllegalStateException("the mesh has a hole");
                }
                MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, rank == 0 ? MPI.ANY_SOURCE : 0, 0);
            } finally {
                MPI.Finalize();
            }
        }
    }

    /** The same farm without the bug. One worker's message is held back until the other is through Finalize. */
    static final class SlowWorker {
        public static void main(String[] args) throws IOException, InterruptedException {
            MPI.Init(args);
            int rank = MPI.COMM_WORLD.getRank();
            Path through = Path.of(args[0]);
            if (rank == 0) {
                MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, MPI.ANY_SOURCE, 0);
            } else if (rank == 1) {
                while (!Files.exists(through)) {
                    Thread.sleep(10);
                }
                MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, 0, 0);
            }
            MPI.Finalize();
            Files.writeString(through, "");
            System.exit(0);
        }
    }

    @Test
    @MostlyWaits
    void aRankThatLeftFinalizeEarlyStillEndsWell(@TempDir Path folder) {
        job(SlowWorker.class, "shm")
                .arguments(folder.resolve("through").toString())
                .ranks(3)
                .under(Launcher.OPEN_MPI)
                .run()
                .assertSuccess()
                .assertQuiet();
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "ucx"})
    void otherThreadsCallsFail(String transport) {
        assertThat(job(Listeners.class, transport)
                        .run()
                        .assertSuccess()
                        .assertQuiet()
                        .stdoutLines())
                .hasSize(2 * (Waiters.COUNT + 1))
                .allMatch(line -> line.contains("MPI.Finalize") || line.contains("MPI is finalized"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "ucx"})
    @MostlyWaits
    void aWaitForAFinalizedRankNamesIt(String transport) {
        assertThat(job(EarlyLeaver.class, transport).run().assertSuccess().stdoutLines())
                .hasSize(Waiters.COUNT + 1)
                .allMatch(line -> line.contains("rank 1 has called MPI.Finalize"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "ucx"})
    @MostlyWaits
    void anExceptionGetsPastAFinalizeInFinally(String transport) {
        job(BugBeforeFinally.class, transport).ranks(3).run().assertFailure("the mesh has a hole");
    }

    private static Job job(Class<?> program, String transport) {
        return Job.of(program).ranks(2).env("RONDO_TRANSPORTS", transport).deadline(Duration.ofSeconds(40));
    }

    private static void printFailureOf(Runnable call) {
        try {
            call.run();
            System.out.println("returned normally");
        } catch (MPIException e) {
            System.out.println(e.toString().lines().findFirst().orElseThrow());
        }
    }
}

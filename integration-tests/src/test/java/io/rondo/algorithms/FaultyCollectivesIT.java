package io.rondo.algorithms;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.MostlyWaits;
import io.rondo.jobs.RunningJob;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.locks.LockSupport;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The mistakes in collectives that only real processes and package mpi can show; DisagreementTest has the rest. */
class FaultyCollectivesIT {
    /** Three ranks make one mistake after another, and print the errors that they get. */
    static final class Mistakes {
        public static void main(String[] arguments) throws InterruptedException {
            MPI.Init(arguments);
            Intracomm world = MPI.COMM_WORLD;
            world.setErrhandler(MPI.ERRORS_RETURN);
            boolean odd = world.getRank() == 1;
            attempt("type", () -> world.bcast(odd ? new float[1] : new int[1], 1, odd ? MPI.FLOAT : MPI.INT, 0));
            attempt(
                    "bytes",
                    () -> world.bcast(odd ? new byte[4] : new int[1], odd ? 4 : 1, odd ? MPI.BYTE : MPI.INT, 0));
            Object swapped =
                    ByteBuffer.allocateDirect(4).order(ByteOrder.BIG_ENDIAN).asIntBuffer();
            attempt("order", () -> world.bcast(odd ? swapped : new int[1], 1, MPI.INT, 0));
            Op freed = new Op(new UserFunction() {}, true);
            freed.free();
            attempt("freed", () -> world.allReduce(new int[1], 1, MPI.INT, freed));

            Intracomm first = world.dup();
            Intracomm second = world.dup();
            Thread late = new Thread(() -> {
                LockSupport.parkNanos(1_500_000_000);
                first.barrier();
            });
            attempt("threads", () -> {
                if (odd) {
                    late.start();
                } else {
                    first.barrier();
                }
                second.barrier();
            });
            late.join();
            attempt("crossed", () -> {
                try {
                    Request request = (odd ? first : second).iAllReduce(new int[1], 1, MPI.INT, MPI.SUM);
                    // The progress thread takes over meanwhile, so this thread waits without polling.
                    LockSupport.parkNanos(odd ? 200_000_000 : 0);
                    request.waitFor();
                } finally {
                    (odd ? second : first).allReduce(new int[1], 1, MPI.INT, MPI.SUM);
                }
            });

            // Ranks compare their calls again only after the first synchronizing one since the news of a failure.
            world.barrier();
            world.bcast(new int[1], 1, MPI.INT, world.getRank());
            attempt("last", MPI::Finalize);
        }

        private static void attempt(String name, Runnable calls) {
            try {
                calls.run();
            } catch (MPIException e) {
                System.out.println(name + ": " + e.getMessage());
            }
        }
    }

    /** Rank 2 stays away from the first collective of a new communicator. */
    static final class Absentee {
        public static void main(String[] arguments) throws InterruptedException {
            MPI.Init(arguments);
            Intracomm comm = MPI.COMM_WORLD.dup();
            if (comm.getRank() == 2) {
                Thread.currentThread().join();
            }
            comm.barrier();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "ucx"})
    @MostlyWaits
    void mistakesAreNamedAndRightCallsAreNot(String transport) {
        String printed = Job.of(Mistakes.class)
                .ranks(3)
                .env("RONDO_TRANSPORTS", transport)
                .run()
                .assertSuccess()
                .stdout();

        assertThat(printed)
                .containsPattern("type: .*on INT32.*rank 1 called bcast .* on FLOAT")
                .containsPattern("order: .*rank 1 called bcast .* in BIG_ENDIAN byte order")
                .containsPattern("freed: MPI_ERR_OP.* has been freed")
                .containsPattern("crossed: .*deadlock: rank . waits in allreduce")
                .containsPattern("last: .*Finalize.*with root 0, but rank 1 called bcast of 4 bytes with root 1")
                .doesNotContain("bytes:", "threads:");
    }

    @Test
    @MostlyWaits
    void everyStallReportNamesTheAbsentRank() {
        try (RunningJob job = Job.of(Absentee.class)
                .ranks(3)
                .env("RONDO_STALL_TIMEOUT", "1.5")
                .start()) {
            job.awaitOutput("waiting for rank 2 to arrive").awaitOutput("held up by rank 2");
        }
    }
}

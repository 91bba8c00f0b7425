package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.MostlyWaits;
import io.rondo.rma.SerialModel;
import java.util.List;
import mpi.Comm;
import mpi.MPI;
import mpi.Win;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowIT {
    /** With {@code spin}, waiting ranks assist their origins even where they have to share cores. */
    @ParameterizedTest(name = "{0} ranks over {1}, spinning for {2}, on Java {3}")
    @CsvSource({
        "2, shm, 100, 25, -Xcheck:jni",
        "3, shm, auto, 17, -DgeneralPathRank=1",
        "3, ucx, auto, 17, -ea",
        "2, shm, auto, 17, -Dspawned=1"
    })
    void windowsMeanWhatTheStandardSays(int ranks, String transport, String spin, int release, String option) {
        Job job = Job.of(Cases.class)
                .jarsOf(SerialModel.class)
                .ranks(ranks)
                .jdk(release)
                .env("RONDO_TRANSPORTS", transport)
                .env("RONDO_WAIT_SPIN", spin)
                .jvmOptions("-XX:TieredStopAtLevel=1", option);
        Cases.assertAllPass(job, List.of(WindowCases.class, WindowErrorCases.class));
    }

    @Test
    @MostlyWaits
    void anExceptionOnOneRankGetsPastClose() {
        JobResult result = Job.of(Throwing.class)
                .ranks(3)
                .env("RONDO_STALL_TIMEOUT", "0.1")
                .jvmOptions("-XX:TieredStopAtLevel=1")
                .run();

        result.assertFailure("uncaught in thread \"main\": java.lang.IllegalStateException: the last");
        assertThat(result.stderr()).contains("close on a window returns early");
        assertThat(result.stdoutLines()).containsExactly("under a lock", "before a barrier", "[2]");
    }

    /** Rank 1 reaches close while the others wait for its lock, in a barrier, and then in a fence or for its complete. */
    static final class Throwing {
        public static void main(String[] args) {
            MPI.Init(args);
            Comm world = MPI.COMM_WORLD;
            int me = world.getRank();
            try (Win win = Win.allocate(4, 4, MPI.INFO_NULL, world)) {
                if (me == 1) {
                    win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
                }
                world.barrier();
                throwOnRankOne("under a lock");
                win.lockAll(0);
                win.unlockAll();
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
            }
            int[] sum = new int[1];
            try (Win win = new Win(sum, 1, 1, MPI.INFO_NULL, world)) {
                throwOnRankOne("before a barrier");
                world.barrier();
                win.lock(MPI.LOCK_SHARED, 1, 0);
                win.accumulate(new int[] {1}, 1, MPI.INT, 1, 0, 1, MPI.INT, MPI.SUM);
                win.unlock(1);
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
                world.barrier();
            }
            world.barrier();
            if (me == 1) {
                System.out.println(List.of(sum[0]));
            }
            try (Win win = Win.allocate(4, 4, MPI.INFO_NULL, world)) {
                throwOnRankOne("the last");
                if (me == 0) {
                    win.post(world.getGroup().incl(new int[] {1}), 0);
                    win.waitFor();
                }
                win.fence(0);
            } finally {
                MPI.Finalize();
            }
        }

        private static void throwOnRankOne(String message) {
            if (MPI.COMM_WORLD.getRank() == 1) {
                throw new IllegalStateException(message);
            }
        }
    }
}

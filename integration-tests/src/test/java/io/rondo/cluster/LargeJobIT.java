package io.rondo.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.RunningJob;
import io.rondo.os.Linux;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import mpi.MPI;
import org.junit.jupiter.api.Test;

/** What a rank's start costs in jobs of up to 32 nodes with 128 ranks each. Two ranks are real, and the launcher plays the rest. */
class LargeJobIT {
    /** Of one rank, once it has begun a barrier. Memory is in KiB. */
    private record Use(int requests, long descriptors, long heap, long resident) {}

    @Test
    void onlyRankZeroPaysForTheSizeOfTheJob() throws IOException {
        Use small = start(64, 32)[1];
        for (int ranks : new int[] {1024, 4096}) {
            Use[] uses = start(ranks, 128);

            assertThat(uses[0].requests).isLessThan(2 * ranks + 30);
            assertThat(uses[1].requests).isLessThanOrEqualTo(small.requests + 2);
            assertThat(uses[1].descriptors - small.descriptors)
                    .as(
                            "a pipe to wake each further rank of the node, and files that other threads have open just then")
                    .isLessThanOrEqualTo(128 - 32 + 4);
            assertThat(uses[1].heap - small.heap).as("KiB of heap").isLessThan(ranks / 4);
        }
        assertThat(small.requests).isLessThan(25);
    }

    private static Use[] start(int ranks, int perNode) throws IOException {
        try (SimulatingLauncher launcher = new SimulatingLauncher(ranks, perNode);
                RunningJob first = rank(0, launcher).start();
                RunningJob second = rank(1, launcher).start()) {
            Use[] uses = {use(first, launcher, 0), use(second, launcher, 1)};
            System.out.println(ranks + " ranks: " + Arrays.toString(uses));
            return uses;
        }
    }

    private static Job rank(int rank, SimulatingLauncher launcher) {
        return Job.of(Measured.class)
                .under(Launcher.NONE)
                .jvmOptions("-XX:+UseSerialGC", "-XX:-UseTLAB", "-XX:TieredStopAtLevel=1")
                .env("UCX_TLS", "tcp")
                .env("PMI_PORT", launcher.address())
                .env("PMI_ID", Integer.toString(rank));
    }

    private static Use use(RunningJob job, SimulatingLauncher launcher, int rank) {
        long[] figures = Arrays.stream(job.awaitOutput("\n").stdout().strip().split(" ", -1))
                .mapToLong(Long::parseLong)
                .toArray();
        return new Use(launcher.requestsOf(rank), figures[0], figures[1], figures[2]);
    }

    static final class Measured {
        public static void main(String[] args) throws InterruptedException {
            MPI.Init(args);
            MPI.COMM_WORLD.iBarrier().test();
            System.gc();
            long heap =
                    Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
            String resident = Linux.findLine("/proc/self/status", '\n', "VmRSS", true);
            System.out.println(
                    new File("/proc/self/fd").list().length + " " + heap / 1024 + " " + resident.replaceAll("\\D", ""));
            Thread.sleep(Long.MAX_VALUE); // The barrier cannot end, and the other rank needs our memory.
        }
    }
}

package io.rondo.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import mpi.MPI;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UcxIT {
    /** UCX writes its warnings to standard output, so that must hold the program's lines and no others. */
    @ParameterizedTest
    @CsvSource({"tcp, auto, 8KiB, 1", "sm, put, 0, 1", "tcp, get, 8KiB, 0"})
    void trafficEndsInASilentFinalize(String wire, String scheme, String threshold, String wakeup) {
        JobResult result = overUcx(MixedTraffic.class, wire)
                .ranks(3)
                .env("RONDO_RNDV_SCHEME", scheme)
                .env("UCX_RNDV_THRESH", threshold)
                .env("RONDO_UCX_WAKEUP", wakeup)
                .run();

        assertThat(result.assertSuccess().assertQuiet().stdoutLines())
                .hasSize(3)
                .allMatch(line -> line.matches("\\S+ has \\d"));
    }

    @Test
    void theJvmKeepsItsSignalsWhateverUcxIsTold() {
        JobResult result = overUcx(Signals.class, "tcp")
                .env("UCX_HANDLE_ERRORS", "bt")
                .env("UCX_ERROR_SIGNALS", "SEGV")
                .jvmOptions("-Xbatch")
                .run();

        assertThat(result.assertSuccess().assertQuiet().stdoutLines()).containsExactly("survived", "survived");
    }

    @ParameterizedTest
    @CsvSource({"ucx, 1", "ucx, 0", "shm, 1"})
    void aWaitingRankLeavesItsCoreAlone(String transport, String wakeup) {
        overUcx(LongWait.class, "tcp")
                .env("RONDO_TRANSPORTS", transport)
                .env("RONDO_UCX_WAKEUP", wakeup)
                .run()
                .assertSuccess()
                .assertQuiet();
    }

    @Test
    void buffersThatAreUsedAgainStayRegistered() {
        JobResult result =
                overUcx(RepeatedBuffers.class, "sm").env("RONDO_STATS", "1").run();

        assertThat(result.assertSuccess().stderr().lines().filter(line -> line.contains("registration cache")))
                .hasSize(2)
                .allMatch(line -> line.endsWith(
                        ": 2 registered, " + 2 * (RepeatedBuffers.ROUNDS - 2) + " reused, 2 left to UCX"));
    }

    @Test
    void infoShowsTheLanesThatUcxChoseAmongItsDevices() {
        JobResult result = Job.command("rondo", "info")
                .ranks(2)
                .under(Launcher.BUILT_IN)
                .env("RONDO_TRANSPORTS", "ucx")
                .env("UCX_TLS", "tcp,sysv,cma")
                .run();

        assertThat(result.assertSuccess().stdout())
                .contains("tcp/lo", "wake-up: by events")
                .containsPattern(
                        "lanes to rank 1 on \\S+: sysv/memory.*; large buffers cma/memory; device memory is staged");
    }

    @Test
    void aMissingLibraryStopsTheJobWithTheRemedy() {
        overUcx(MixedTraffic.class, "tcp")
                .env("RONDO_UCX_LIBRARY", "/nowhere/libucp.so.0")
                .run()
                .assertFailure("cannot load UCX", "/nowhere/libucp.so.0", "RONDO_UCX_LIBRARY");
    }

    private static Job overUcx(Class<?> program, String wire) {
        return Job.of(program).ranks(2).env("RONDO_TRANSPORTS", "ucx").env("UCX_TLS", wire);
    }

    /** Raises SIGSEGV in the two ways that Java code can: a null check in compiled code, and a stack overflow. */
    public static final class Signals {
        public static void main(String[] args) throws IOException {
            MPI.Init(args);
            MPI.COMM_WORLD.barrier();
            assertThat(Files.readString(Path.of("/proc/self/maps"))).contains("libucs");
            int nulls = 0;
            int[] array = new int[1];
            for (int i = 1; i <= 300_000; i++) {
                nulls += fails(i % 100_000 == 0 ? null : array) ? 1 : 0;
            }
            assertThat(nulls).isEqualTo(3);
            assertThat(depthOfStack()).isPositive();
            MPI.Finalize();
            System.out.println("survived");
        }

        @SuppressWarnings("NullAway") // The dereference of null is the point.
        private static boolean fails(int @Nullable [] array) {
            try {
                return array.length == 0;
            } catch (NullPointerException e) {
                return true;
            }
        }

        @SuppressWarnings("InfiniteRecursion")
        private static int depthOfStack() {
            try {
                return 1 + depthOfStack();
            } catch (StackOverflowError e) {
                return 0;
            }
        }
    }

    /** Rank 1 waits for a late message, and counts the processor time that this takes, which a busy host cannot raise. */
    public static final class LongWait {
        private static final long WAIT_MILLIS = 2000;

        public static void main(String[] args) throws InterruptedException {
            MPI.Init(args);
            MPI.COMM_WORLD.barrier();
            int[] message = new int[1];
            if (MPI.COMM_WORLD.getRank() == 0) {
                Thread.sleep(WAIT_MILLIS);
                MPI.COMM_WORLD.send(message, 1, MPI.INT, 1, 0);
            } else {
                long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
                MPI.COMM_WORLD.recv(message, 1, MPI.INT, 0, 0);
                long used = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before;
                assertThat(TimeUnit.NANOSECONDS.toMillis(used)).isLessThan(WAIT_MILLIS / 10);
            }
            MPI.Finalize();
        }
    }
}

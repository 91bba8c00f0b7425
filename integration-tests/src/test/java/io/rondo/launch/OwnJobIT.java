package io.rondo.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.RunningJob;
import java.lang.management.ManagementFactory;
import java.util.List;
import mpi.MPI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -Drondo.np}, with nothing but the library's jar. */
class OwnJobIT {
    @Test
    void copiesTheProgramButNotTheDebugger() {
        JobResult result = plain(Describer.class, "two words", "", "-cp")
                .jvmOptions(
                        "-Dmark=a b",
                        "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0")
                .run();

        assertThat(result.assertSuccess().assertQuiet().stdoutLines())
                .containsExactlyInAnyOrder(
                        "0 of 2: a b [two words, , -cp] debugged true",
                        "1 of 2: a b [two words, , -cp] debugged false");
    }

    @Test
    void isIgnoredUnderALauncher() {
        JobResult result =
                Job.of(Greeter.class).ranks(2).jvmOptions("-Drondo.np=3").run();

        assertThat(result.assertSuccess().assertQuiet().stdoutLines()).containsExactlyInAnyOrder(Greeter.linesOfTwo());
    }

    @ParameterizedTest
    @CsvSource({"ABORT, 42, rank 1 aborted", "EXIT_0_BEFORE_INIT, 1, rank 1 exited without calling MPI.Init"})
    void anotherRanksFailureEndsRankZero(String fault, int status, String cause) {
        plain(FailingJob.class, fault).run().assertStatus(status).assertFailure(cause);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stoppingRankZeroLeavesNoProcess(boolean forcibly) {
        try (RunningJob job = plain(Lingerer.class).start().awaitOutput("finalized 1")) {
            List<ProcessHandle> others = job.liveDescendants();
            assertThat(others).hasSize(1);

            assertThat(forcibly ? job.handle().destroyForcibly() : job.handle().destroy())
                    .isTrue();

            job.await().assertStatus(forcibly ? 137 : 143);
            job.awaitEndOf(others);
        }
    }

    private static Job plain(Class<?> main, String... arguments) {
        return Job.of(main, arguments).under(Launcher.NONE).jvmOptions("-Drondo.np=2");
    }

    /** Rank 1 prints only after rank 0 has begun to exit. */
    static final class Describer {
        public static void main(String[] args) throws InterruptedException {
            MPI.Init(null);
            int rank = MPI.COMM_WORLD.getRank();
            int size = MPI.COMM_WORLD.getSize();
            MPI.Finalize();
            Thread.sleep(300L * rank);
            boolean debugged = ManagementFactory.getRuntimeMXBean()
                    .getInputArguments()
                    .toString()
                    .contains("jdwp");
            System.out.println(rank + " of " + size + ": " + System.getProperty("mark") + " " + List.of(args)
                    + " debugged " + debugged);
            System.exit(0);
        }
    }

    static final class Lingerer {
        public static void main(String[] args) throws InterruptedException {
            MPI.Init(args);
            int rank = MPI.COMM_WORLD.getRank();
            MPI.Finalize();
            System.out.println("finalized " + rank);
            Thread.sleep(rank * Long.MAX_VALUE);
        }
    }
}

package io.rondo.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The harness itself, on programs that make no MPI call: if it lost a setting, other tests would pass for nothing. */
class JobIT {
    static final class Echo {
        public static void main(String[] arguments) {
            System.out.println(System.getenv("GREETING") + " " + System.getProperty("via") + " " + List.of(arguments));
        }
    }

    static final class Complain {
        public static void main(String[] arguments) throws IOException {
            System.err.println(new String(System.in.readAllBytes(), UTF_8)
                    + Runtime.version().feature());
            System.exit(7);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI", "HYDRA"})
    void everyRankGetsTheEnvironmentOptionsAndArgumentsUnaltered(Launcher launcher) {
        JobResult result = Job.of(Echo.class, "tcp", "two words")
                .ranks(3)
                .under(launcher)
                .env("GREETING", "hello")
                .jvmOptions("-Dvia=tcp")
                .run()
                .assertSuccess();

        assertThat(result.stdoutLines()).hasSize(3).containsOnly("hello tcp [tcp, two words]");
    }

    @Test
    void feedsStdinToTheChosenJdkAndReportsItsFailure() {
        JobResult result = Job.of(Complain.class)
                .under(Launcher.NONE)
                .jdk(25)
                .stdin("Java ")
                .run();

        result.assertStatus(7).assertFailure("Java 25");
        assertThatThrownBy(result::assertSuccess).hasMessageContainingAll("Complain", "exit status 7", "Java 25");
    }

    @Test
    @MostlyWaits
    void theDeadlineKillsTheWholeProcessTree() {
        Job job = Job.command("/bin/sh", "-c", "sleep 600 & echo started; wait").deadline(Duration.ofSeconds(2));
        try (RunningJob running = job.start()) {
            List<ProcessHandle> children = running.awaitOutput("started").liveDescendants();

            assertThatThrownBy(running::await).hasMessageContainingAll("deadline", "started");
            assertThat(children).singleElement().satisfies(JobIT::awaitDeath);
        }
    }

    /** A dead orphan stays a zombie where process 1 reaps nothing, as in many containers; a zombie has no command. */
    private static void awaitDeath(ProcessHandle process) throws InterruptedException {
        while (process.info().command().isPresent()) {
            Thread.sleep(10);
        }
    }
}

package io.rondo.spawn;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.RunningJob;
import java.nio.file.Path;
import java.util.List;
import mpi.MPI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpawnIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"BUILT_IN, 2", "OPEN_MPI, 1", "HYDRA, 1"})
    void childrenGetTheirCommandsAndHints(Launcher launcher, int ranks) {
        JobResult result = quick(Family.class, "commands", folder.toString())
                .ranks(ranks)
                .under(launcher)
                .run();

        assertThat(result.assertSuccess().assertQuiet().stdoutLines())
                .containsExactlyInAnyOrder(
                        "0 of 3: app 0 [command, two words, ] null true",
                        "1 of 3: app 0 [command, two words, ] null true",
                        "2 of 3: app 1 [command] a=b false");
    }

    @Test
    void aChildThatCannotStartFailsTheCallOnAllRanks() {
        quick(Family.class, "failures", folder.toString()).ranks(2).run().assertSuccess();
    }

    @Test
    void threeJobsJoinAlthoughTwoHaveNeverMet() {
        lone(Family.class, "ancestor")
                .jvmOptions("-Drondo.transports=ucx")
                .run()
                .assertSuccess()
                .assertQuiet();
    }

    /** With {@code -Dspawn.rounds=100} it takes a minute or two. */
    @ParameterizedTest
    @CsvSource({"shm, 4", "ucx, 4"})
    void roundsOfSpawnAndDisconnectLeakNothing(String transport, String rounds) {
        lone(Rounds.class, System.getProperty("spawn.rounds", rounds))
                .env("RONDO_TRANSPORTS", transport)
                .run()
                .assertSuccess()
                .assertQuiet();
    }

    @Test
    void aPortJoinsTheHalvesOfAJob() {
        named(quick(Ports.class, "halves")).ranks(3).run().assertSuccess().assertQuiet();

        assertThat(folder.resolve("names")).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"shm, BUILT_IN, 2", "ucx, NONE, 1"})
    void separateJobsConnectAgainAndAgain(String transport, Launcher launcher, int ranks) {
        Job server =
                named(quick(Ports.class, "server")).under(launcher).ranks(ranks).env("RONDO_TRANSPORTS", transport);
        try (RunningJob serving = server.start().awaitOutput("published")) {
            named(lone(Ports.class, "client")).run().assertSuccess().assertQuiet();
            serving.await().assertSuccess().assertQuiet();
        }
        assertThat(folder.resolve("names")).isEmptyDirectory();
    }

    @Test
    void aJobSeesItsOwnNamesFirstAndNoneOfAKilledJob() {
        try (RunningJob server = named(lone(Ports.class, "server")).start().awaitOutput("published")) {
            try (RunningJob namesake =
                    named(lone(Ports.class, "namesake")).start().awaitOutput("published")) {
                named(lone(Ports.class, "client"))
                        .run()
                        .assertStatus(MPI.ERR_NAME)
                        .assertFailure("is published by 2 other jobs");
                namesake.handle().destroyForcibly();
                namesake.await();
            }
            // It finds the server, which refuses a job that chooses its algorithms differently.
            named(lone(Ports.class, "client"))
                    .env("RONDO_COLL_ALLREDUCE", "ring")
                    .run()
                    .assertFailure("RONDO_COLL_ALLREDUCE must be the same");
            server.await().assertStatus(MPI.ERR_NOT_SAME);
        }
    }

    @Test
    void aParentOutlivesItsChildIfErrorsReturn() {
        try (RunningJob shm = survivor("shm").start();
                RunningJob ucx = survivor("ucx").start()) {
            shm.await().assertSuccess();
            ucx.await().assertSuccess();
        }
    }

    /** The jobs run together, since they mostly wait. */
    @Test
    void theEndOfAChildIsReported() {
        try (RunningJob waits = lone(Losses.class, "waits", "aborts").start();
                RunningJob accepts = lone(Losses.class, "accepts", "aborts").start();
                RunningJob finalizes = lone(Losses.class, "finalizes", "aborts").start();
                RunningJob stranded = lone(Losses.class, "waits", "returns").start();
                RunningJob apart = lone(Losses.class, "disconnects").start()) {
            for (RunningJob parent : List.of(waits, accepts, finalizes)) {
                assertThat(parent.await().assertStatus(MPI.ERR_PROC_ABORTED).stderr())
                        .contains("a connected job has failed");
            }
            assertThat(stranded.await().assertStatus(MPI.ERR_OTHER).stderr()).contains("has called MPI.Finalize");
            assertThat(apart.await().assertSuccess().stderr())
                    .contains("a job that it spawned has failed: rank 0 aborted");
        }
    }

    @Test
    void childrenDieWithTheirKilledParent() {
        try (RunningJob job = lone(Losses.class, "waits", "sleeps").start().awaitOutput("the child sleeps")) {
            List<ProcessHandle> children = job.liveDescendants();
            assertThat(children).hasSize(1);

            job.handle().destroyForcibly();

            job.awaitEndOf(children);
        }
    }

    /** A short stall timeout has each wait ask after its peer sooner. */
    private static Job survivor(String transport) {
        return lone(Losses.class, "survives")
                .env("RONDO_TRANSPORTS", transport)
                .env("RONDO_PROGRESS_THREAD", "0")
                .env("RONDO_STALL_TIMEOUT", "0.05");
    }

    private Job named(Job job) {
        return job.env("RONDO_NAME_FOLDER", folder.resolve("names").toString());
    }

    private static Job quick(Class<?> main, String... arguments) {
        return Job.of(main, arguments).jvmOptions("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    }

    private static Job lone(Class<?> main, String... arguments) {
        return quick(main, arguments).under(Launcher.NONE);
    }
}

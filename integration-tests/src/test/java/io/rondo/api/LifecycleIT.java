package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.MostlyWaits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How jobs start and end, and that each mistake ends one with a clear message. */
class LifecycleIT {
    @Test
    void callsWorkOnlyBetweenInitAndFinalize() {
        Job.of(Lifecycle.class, "orderly")
                .under(Launcher.NONE)
                .run()
                .assertSuccess()
                .assertQuiet();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            value = {
                "abort          | 42 | abort(42)",
                "badRank        |  6 | MPI_ERR_RANK: send to rank 7 with tag 3 on MPI_COMM_WORLD (rank 1 of 2)",
                "swallowedErr   |  6 | MPI_ERR_RANK: send to rank 7",
                "beyondBuffer   |  1 | a count of 3 needs bytes 0 to 12 of a buffer of 8 bytes",
                "beyondArray    |  1 | a count of 3 needs bytes 0 to 12 of an array of 8 bytes",
                "callErrhandler | 16 | callErrhandler(16)"
            })
    @MostlyWaits
    void oneRanksErrorEndsTheJobWithItsStatus(String program, int status, String message) {
        Job.of(Lifecycle.class, program).ranks(2).run().assertFailure(message).assertStatus(status);
    }

    @Test
    void closingAConfinedArenaUnderItsWindowEndsTheJob() {
        Job.of(Lifecycle.class, "closedWindow").ranks(2).jdk(25).run().assertFailure("closed before the window");
    }

    @Test
    @MostlyWaits
    void otherThreadsMayGoOnAfterMainAndFinalizeLater() {
        Job.of(Lifecycle.class, "later").ranks(2).run().assertSuccess().assertQuiet();
    }

    @ParameterizedTest
    @CsvSource({"BUILT_IN, RONDO_FINALIZE_OPTIONAL", "OPEN_MPI, OMPI_MCA_orte_allowed_exit_without_sync"})
    void aSettingLetsAProgramEndWithoutFinalize(Launcher launcher, String variable) {
        Job job = Job.of(Lifecycle.class, "noFinalize").ranks(2).under(launcher).env(variable, "1");
        assertThat(job.run().assertSuccess().assertQuiet().stdoutLines()).containsExactly("42");
    }

    @Test
    void aMalformedThresholdStopsInit() {
        Job.of(Lifecycle.class, "plain")
                .ranks(2)
                .env("RONDO_RNDV_THRESH", "8 parsecs")
                .run()
                .assertFailure("RONDO_RNDV_THRESH", "8 parsecs");
    }

    @Test
    void aMissingUcxStopsInitIfItIsDemanded() {
        Job.of(Lifecycle.class, "plain")
                .ranks(2)
                .env("RONDO_TRANSPORTS", "ucx")
                .env("RONDO_UCX_LIBRARY", "/nowhere/libucp.so.0")
                .run()
                .assertFailure("cannot load UCX", "/nowhere/libucp.so.0");
    }
}

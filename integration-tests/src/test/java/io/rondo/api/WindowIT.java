package io.rondo.api;

import io.rondo.jobs.Job;
import io.rondo.rma.SerialModel;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowIT {
    /** With {@code spin}, waiting ranks assist their origins even where they have to share cores. */
    @ParameterizedTest(name = "{0} ranks over {1}, spinning for {2}, on Java {3}")
    @CsvSource({"2, shm, 100, 25, -Xcheck:jni", "3, shm, auto, 17, -DgeneralPathRank=1", "3, ucx, auto, 17, -ea"})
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
}

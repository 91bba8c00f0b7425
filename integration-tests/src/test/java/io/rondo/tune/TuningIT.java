package io.rondo.tune;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TuningIT {
    @Test
    void theTunersSettingsTakeEffectAtOnce() {
        Job.of(Switching.class)
                .withBundledJars()
                .ranks(2)
                .env("RONDO_RNDV_THRESH", "0")
                .env("RONDO_COLL_ALLGATHER", "shared")
                .run()
                .assertSuccess();
    }

    @Test
    void tuneKeepsAFilesOtherResultsAndNamesWhatWouldOverrideIt(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(
                directory.resolve("t.properties"), "eager.limit = 64m\nrndv.scheme = put\nfragment.size.shm.ah = 1k\n");
        JobResult tuned = Job.command("rondo", "tune", "--quick", "--only", "fragment size array", "--only", "barrier")
                .arguments("-o", file.toString())
                .ranks(2)
                .under(Launcher.OPEN_MPI)
                .env("UCX_RNDV_THRESH", "1024")
                .env("RONDO_TUNING_FILE", file.toString())
                .run()
                .assertSuccess();

        assertThat(tuned.stdout()).contains("[1/2] fragment size", "[2/2] algorithms of barrier", "Wrote " + file);
        assertThat(tuned.stderr()).containsOnlyOnce("UCX_RNDV_THRESH=1024 is ignored while tuning, but will override");
        assertThat(Files.readAllLines(file))
                .containsOnlyOnce("eager.limit = 64m", "rndv.scheme = put")
                .doesNotContain("fragment.size.shm.ah = 1k");
        assertThat(directory.toFile().list()).containsExactly("t.properties");
        Job.command("rondo", "explain")
                .env("RONDO_TUNING_FILE", file.toString())
                .run()
                .assertSuccess()
                .assertQuiet();
    }

    @Test
    void checkTimesTheSettingsInForceBesideEachProtocol() {
        JobResult result = Job.command("rondo", "tune", "-np", "2", "--quick", "--check", "--only", "array")
                .arguments("--workload", "ping-pong", "-x", "UCX_RNDV_THRESH=1024")
                .run()
                .assertSuccess();

        assertThat(result.stdout())
                .containsPattern("512 eager( +[\\d.,]+){5}.*\\s+1k pipeline ")
                .contains("within 10% of the best forced protocol at")
                .doesNotContain("stream");
    }

    @Test
    void explainNamesTheOriginOfEachRange(@TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve("t"), """
                rndv.thresh.shm.hh = 8k
                rndv.scheme.shm.hh = pipeline,256k:split
                coll.allreduce = ring if bytes>=1m
                """);
        JobResult result = Job.command("rondo", "explain", "-np", "2", "-x", "UCX_RNDV_THRESH=1024")
                .env("RONDO_TUNING_FILE", "t")
                .env("CUDA_VISIBLE_DEVICES", "")
                .inDirectory(directory)
                .run()
                .assertSuccess();

        assertThat(result.stdoutLines().stream().map(line -> line.strip().replaceAll(" {2,}", " | ")))
                .containsSubsequence(
                        "rndv.thresh.shm.hh = 8k (t:1), overridden by UCX_RNDV_THRESH",
                        "Messages within a node, over shm",
                        "host to host | 0 to below 1k | eager | UCX_RNDV_THRESH",
                        "host to host | 1k to below 256k | pipeline | threshold: UCX_RNDV_THRESH, scheme: t:2",
                        "host to host | 256k and up | split | t:2",
                        "host, with no receive | 1k to below 256k | buffered if idle | default",
                        "progress thread | RONDO_PROGRESS_THREAD | on | default",
                        "allreduce | 1m and up | ring | t:3");
        assertThat(result.stdout())
                .doesNotContain("Messages between nodes", "device to")
                .contains("--all shows");
    }

    @Test
    void explainShowsWhatCannotOccurIfAsked() {
        assertThat(Job.command("rondo", "explain", "--all")
                        .run()
                        .assertSuccess()
                        .stdout())
                .contains("Messages between nodes, over ucx (none in this job)", "device to device");
    }

    @Test
    void aBadTuningFileStopsTheJobWithOneLine(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("t"), "version = 1\nrndv.thresh = big\n");
        JobResult result = Job.command("rondo", "explain", "-np", "2", "-x", "RONDO_TUNING_FILE=" + file)
                .run();

        result.assertFailure(file + ":2: rndv.thresh is \"big\"; expected auto");
    }

    @Test
    void infoDescribesEachRankAndWarnsOfTooFewCores() {
        JobResult result = Job.command("rondo", "info", "-np", "2", "-x", "RONDO_STALL_TIMEOUT=77")
                .env("UCX_TLS", "self,sm")
                .wrappedIn("taskset", "-c", "0")
                .run()
                .assertSuccess();

        assertThat(result.stdout())
                .containsOnlyOnce("UCX version: 1.")
                .containsPattern("rank 1 on \\S+: CPUs 0\\b")
                .contains("RONDO_STALL_TIMEOUT=77", "has more ranks (2) than they have cores", "UCX_TLS has no effect");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tune -np 2 --quik            | unknown option --quik; is it --quick?
            tune                         | needs at least 2 ranks
            tune -o /no/such/file -np 2  | cannot write /no/such/file: no such directory
            info extra                   | unexpected 'extra'
            """)
    void aMistakeGetsOneLine(String line, String message) {
        JobResult result = Job.command("rondo", line.split(" ", -1)).run().assertStatus(2);

        assertThat(result.stderr()).containsOnlyOnce(message);
    }
}

package io.rondo.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.cli.Main;
import io.rondo.cuda.FakeDriverProvider;
import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelftestIT {
    private static final String SPOILED_PATH = "FAILED  messages within a node, over shm, by get, direct to array";
    private static final String REMEDY = "avoid it with RONDO_SHM_SINGLE_COPY=0";

    @TempDir
    static Path folder;

    @BeforeAll
    static void compileTheFault() throws IOException, InterruptedException {
        Path source = folder.resolve("spoil.c");
        try (InputStream in = SelftestIT.class.getResourceAsStream("spoil_single_copy.c")) {
            Files.copy(in, source);
        }
        Process gcc = new ProcessBuilder("gcc", "-shared", "-fPIC", "-o", folder + "/spoil.so", source.toString())
                .inheritIO()
                .start();
        assertThat(gcc.waitFor()).isZero();
    }

    @Test
    void itPassesOnVirtualHostsAndSaysWhatItCouldNotTry() {
        JobResult result = new VirtualCluster(1)
                .run(Job.command("rondo", "selftest", "--size", "64K").env("CUDA_VISIBLE_DEVICES", ""), 2, 1);

        assertThat(result.assertSuccess().stdout())
                .contains("3 rank(s) on 2 node(s)", "Verdict: PASSED")
                .contains("ok      messages within a node, over shm, by split, in host memory")
                .contains("ok      messages between nodes, over ucx, by put, in host memory")
                .containsPattern("ok      allreduce in host memory: recursive_doubling, .*two_level")
                .containsPattern("(?s)Not tried.*rank 0 has no GPU.*cannot serve this job: cuda_ipc, nccl, shared");
    }

    @Test
    void betweenHostsWithGpusNcclIsExplainedAndPasses() throws IOException {
        String explained = onFakeGpus("explain").stdout();
        String verdict = onFakeGpus("selftest", "--time", "0", "--size", "16K").stdout();

        assertThat(explained).containsPattern("allreduce on device +any size +nccl +default");
        assertThat(verdict)
                .contains("NCCL: 2.99.0, the default", "Verdict: PASSED", "--time allows more")
                .contains("ok      messages between nodes, over ucx, by pipeline, with device memory: 9 pair(s)")
                .contains("ok      allreduce in device memory: nccl", "ok      alltoall in device memory: nccl");
    }

    @Test
    void aFlippedBitIsFoundAndTheSettingThatItNamesAvoidsIt() {
        assertThat(spoiled("flip").run().assertStatus(1).stdout())
                .containsSubsequence(SPOILED_PATH, "on rank 1", "int 1000 of 4097", "from rank 0", REMEDY)
                .contains("ok      messages within a node, over shm, by put", "Verdict: FAILED; 2 of");

        assertThat(spoiled("flip")
                        .env("RONDO_SHM_SINGLE_COPY", "0")
                        .run()
                        .assertSuccess()
                        .stdout())
                .containsSubsequence("Not tried", "by get, in host memory: it is turned off", "Verdict: PASSED");
    }

    @ParameterizedTest
    @CsvSource({"hang, no end within 3 s, 3", "die, the job, 30"})
    void aPathThatNeverReturnsIsNamedAllTheSame(String fault, String how, String timeout) {
        JobResult result = spoiled(fault).arguments("--timeout", timeout).run();

        assertThat(result.assertFailure().stdout()).containsSubsequence(SPOILED_PATH, how, REMEDY, "Verdict: FAILED");
    }

    private static Job spoiled(String fault) {
        return Job.command("rondo", "selftest", "--time", "0", "--size", "16K")
                .under(Launcher.BUILT_IN, "-x", "LD_PRELOAD=" + folder + "/spoil.so", "-x", "SPOIL=" + fault)
                .ranks(2)
                .env("CUDA_VISIBLE_DEVICES", "")
                .jvmOptions("-XX:TieredStopAtLevel=1");
    }

    /** The fake driver must be on the class path, so this starts the command's main class. */
    private static JobResult onFakeGpus(String... words) throws IOException {
        Job job = Job.of(Main.class, words)
                .jarsOf(FakeDriverProvider.class)
                .withBundledJars()
                .jvmOptions("-Xbootclasspath/a:" + FakeDriverProvider.installIn(folder.resolve("driver")))
                .env(
                        "RONDO_NCCL_LIBRARY",
                        Files.createDirectories(folder.resolve("nccl")).toString());
        return new VirtualCluster(1).run(job, 1, 1).assertSuccess();
    }
}

package io.rondo.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Distribution;
import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.Programs;
import io.rondo.jobs.RunningJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchmarksIT {
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    @ParameterizedTest
    @CsvSource({
        "osu_latency, shm, array", "osu_bw, shm, direct", "osu_bibw, shm, array",
        "osu_latency, ucx, direct", "osu_bw, ucx, array", "osu_bibw, ucx, direct"
    })
    void pointToPointValidatesAtEverySize(String benchmark, String transport, String memory) {
        Job job = Job.command(benchmark, "-c", "-m", "1:2M", "-i", "2", "-x", "1", "--jit-warmup", "0")
                .arguments(benchmark.endsWith("bw") ? new String[] {"-W", "4"} : new String[0])
                .arguments("--memory", memory, "--protocol", "H", "H");
        JobResult result = job.ranks(2)
                .under(Launcher.OPEN_MPI)
                .env("RONDO_TRANSPORTS", transport)
                .jvmOptions(QUICK_START)
                .run()
                .assertSuccess();

        assertThat(result.stdoutLines())
                .filteredOn(line -> !line.startsWith("#"))
                .hasSize(22)
                .allMatch(line -> line.matches("\\d+ +\\d+\\.\\d\\d +Pass +" + transport + "/\\S+"));
    }

    @Test
    void everyBenchmarkValidatesOnTwoRanksAndAShortMessageFails() {
        JobResult result = Job.of(EveryBenchmark.class, "array", "mpi")
                .withBundledJars()
                .jvmOptions(QUICK_START)
                .ranks(2)
                .run()
                .assertSuccess();

        assertThat(result.stdout()).containsOnlyOnce("Fail");
        assertThat(result.stderr()).containsOnlyOnce("osu_bw: validation failed: 256 wrong elements");
    }

    @Test
    void everyBenchmarkValidatesOnThreeRanksOrAsksForTwo() {
        JobResult result = Job.of(EveryBenchmark.class, "direct")
                .withBundledJars()
                .jvmOptions(QUICK_START)
                .ranks(3)
                .run()
                .assertSuccess();

        assertThat(result.stderr()).contains("osu_bibw: needs exactly 2 ranks, and this job has 3");
    }

    @Test
    void anNcclRowAppearsBeforeTheNextSizeIsMeasured() {
        // The second size alone would take hours.
        String options = "-b 8 -e 128M -f 16777216 -n 200000 --jit-warmup 0 --memory array";
        try (RunningJob job = Job.command("alltoall_perf", options.split(" "))
                .ranks(2)
                .under(Launcher.OPEN_MPI)
                .start()) {
            job.awaitOutput("float    none");
            assertThat(job.liveDescendants()).isNotEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | osu_bibw -W 10 D D          | need an NVIDIA GPU
            2 | osu_latency H D             | need an NVIDIA GPU
            1 | osu_latency                 | needs exactly 2 ranks
            2 | osu_bw --windw 3            | unknown option --windw
            2 | osu_bw --json /no/such/file | cannot write /no/such/file
            2 | alltoall_perf -b 4T         | memory on each rank
            """)
    void badInputGetsOneMessageForTheWholeJob(int ranks, String line, String message) {
        String[] words = line.split(" ", 2);
        JobResult result = Job.command(words[0], words.length == 1 ? new String[0] : words[1].split(" "))
                .ranks(ranks)
                .under(Launcher.OPEN_MPI)
                .env("CUDA_VISIBLE_DEVICES", "")
                // mpirun would otherwise pause twice between its signals.
                .env("OMPI_MCA_odls_base_sigkill_timeout", "0")
                .jvmOptions(QUICK_START)
                .run()
                .assertFailure();

        assertThat(result.stderr()).containsOnlyOnce(message).doesNotContain("Exception");
        assertThat(result.stdout()).isEmpty();
    }

    @Test
    void savedRunsCanBeComparedAndPlotted(@TempDir Path directory) throws IOException {
        for (String threshold : new String[] {"inf", "64"}) {
            Job.command("rondo", "bench", "osu_latency", "-m", "8:1K", "-i", "9", "--jit-warmup", "0.1")
                    .arguments("--json", threshold + ".json")
                    .ranks(2)
                    .under(Launcher.BUILT_IN)
                    .env("RONDO_RNDV_THRESH", threshold)
                    .inDirectory(directory)
                    .run()
                    .assertSuccess();
        }
        assertThat(rondo(directory, "compare inf.json 64.json --tolerance 999999")
                        .assertSuccess()
                        .stdout())
                .contains("RONDO_RNDV_THRESH: inf -> 64", "shm/eager -> shm/");
        rondo(directory, "report inf.json 64.json").assertSuccess();
        assertThat(Files.readString(directory.resolve("report.html"))).contains("<svg", "64.json");
        rondo(directory, "report inf.jsn").assertFailure("cannot read inf.jsn");
    }

    @Test
    void whatAPerfCommandPrintsIsReadAsWhatItSaves(@TempDir Path directory) throws IOException {
        JobResult run = rondo(
                        directory,
                        "bench -np 2 reduce_perf -b 64K -e 128K -f 2 -n 2 -o all --jit-warmup 0 --memory array --json run.json")
                .assertSuccess();
        Files.writeString(directory.resolve("run.txt"), run.stdout());

        assertThat(rondo(directory, "compare run.json run.txt --tolerance 1")
                        .assertSuccess()
                        .stdout())
                .contains(
                        "reduce_perf, algbw (GB/s); array, type float, redop prod, root 0",
                        "Regressions: 0 of 8 sizes.")
                .doesNotContain("faster");
    }

    @Test
    void versusBuildsTheBaselineAndPrintsARatioForEachSize() {
        JobResult result = Job.command("rondo", "versus", "--runs", "1", "--peers", "sm,hand", "--sizes", "8,64K")
                .arguments("--millis", "1", "--far", "100000000")
                .arguments(
                        "--jit-warmup",
                        "0",
                        "--mpirun",
                        Programs.require("mpirun.openmpi", "mpirun").toString())
                .arguments("--mpicc", Programs.require("mpicc.openmpi", "mpicc").toString())
                .arguments("--mpirun-options", "--allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo")
                .arguments("-np", "2", "fresh", "iallreduce", "vector", "cold", "footprint")
                .run()
                .assertSuccess();

        assertThat(result.stdoutLines())
                .filteredOn(line -> line.matches(".*\\| (sm|hand) \\|.*"))
                .as("two sizes of three benchmarks, and three marks under two launchers")
                .hasSize(12)
                .allMatch(line -> line.matches(".*\\| \\d+\\.\\d+ \\|"));
        assertThat(result.stdout())
                .containsPattern("\\| fresh \\| 2 \\| direct \\| near( \\| \\d+\\.\\d+){2} \\|\n")
                .containsPattern("iallreduce overlap.* \\d+% / \\d+% ");
        assertThat(result.stdout()).containsPattern("footprint on 2 ranks: (?!0\\.0)[\\d.]+ MB");
    }

    @Test
    void theBaselineCompilesWithoutAWarning(@TempDir Path directory) {
        Path source = Distribution.built().command("rondo").resolveSibling("../share/baseline/baseline.c");
        Job.command(Programs.require("mpicc.openmpi", "mpicc").toString(), "-O2", "-Wall", "-Wextra", "-Werror")
                .arguments("-c", source.toString())
                .inDirectory(directory)
                .run()
                .assertSuccess();
    }

    private static JobResult rondo(Path directory, String line) {
        return Job.command("rondo", line.split(" ")).inDirectory(directory).run();
    }
}

package io.rondo.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.rondo.report.BenchmarkRun.Point;
import io.rondo.usage.CommandException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResultFileTest {
    private static final BenchmarkRun RUN = new BenchmarkRun(
            "osu_bw", "array", 2, "MB/s", Map.of("java", "17"), List.of(new Point(8, 1.5, 0.1, "eager", 0, Map.of())));

    private static final String JOB_LOG = """
            Loading modules
            3 1.5
            # OSU MPI-CUDA Bi-Directional Bandwidth Test v5.9
            # Send Buffer on HOST (H) and Receive Buffer on DEVICE (D)
            # Size      Bandwidth (MB/s)
            1                       0.75
            [1700000000.1] [node1:77] UCX WARN something
            2                       1.50

            # OSU MPI Non-blocking All-to-All Latency Test v7.4
            # Overall = Coll. Init + Compute + MPI_Test + MPI_Wait

            # Datatype: MPI_CHAR.
            # Size           Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)
            4                       3.00              1.00              2.00              0.00

            # OSU MPI Barrier Latency Test v7.0
            # Avg Latency(us)
                         0.42
            # OSU MPI Latency Test v7.1
            # Size          Latency (us)
            # Datatype: MPI_CHAR.
            0                       0.20
            """;

    private static final String NCCL_LOG = """
            + mpirun -np 2 ./build/reduce_perf -b 1K -o all
            # nThread 1 nGpus 1 minBytes 1000 maxBytes 4000000000 step: 2(factor) warmup iters: 5 iters: 20
            #       size    count   type  redop  root    time  algbw  busbw #wrong    time  algbw  busbw #wrong
            #        (B) (elements)                      (us) (GB/s) (GB/s)           (us) (GB/s) (GB/s)
                    1000      250  float    sum     0gpu-7:41:41 [0] NCCL INFO Launch mode Parallel
            gpu-7:42:42 [1] NCCL INFO Connected all rings
                                                       250.00   0.00   0.00      0   19.00   0.05   0.05      0
              4000000000 1000000000 float   sum     0  200000  20.00  20.00      0  200000  20.00  20.00  1e+02
                    1000      250  float    max     0  500.00   0.00   0.00    N/A   19.00   0.05   0.05    N/A
            # Out of bounds values : 100 FAILED
            """;

    private static final String OWN_FORMATS = """
            Size,Latency (us),Validation,Protocol
            8,0.2500,Pass,shm/eager
            # OSU MPI Init Test v7.0 (Rondo 0.1.0)
            nprocs: 2, min: 100 ms, max: 140 ms, avg: 120 ms
            Avg Latency(us)
            0.3000
            # Allreduce of 100 float elements on 2 ranks, after 5 warm-up jobs (Rondo 0.1.0)
            # Job       Duration (us)   Goodput (Gbps)   Wrong
            1                    2.00             1.60       0
            """;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[1,0]<stdout>:",
                "[prterun-n1-77@1,0]<stdout>: ",
                "Thu Mar  5 10:00:N 2026[1,0]<stdout>:",
                "N: ",
                "[N] ",
                "2026-03-05T10:00:N.1234567Z ",
                "Mar 05 10:00:N ",
                "[10:00:N] INFO - ",
                "worker-N  | ",
                "> ",
                "\u001b[0;32m",
                "N\t"
            })
    void whatStandsBeforeEachLineIsIgnored(String prefix) {
        for (String log : List.of(JOB_LOG, NCCL_LOG, OWN_FORMATS)) {
            AtomicInteger counter = new AtomicInteger(5);
            String decorated = log.lines()
                    .map(line -> prefix.replaceAll("N\\b", "" + counter.incrementAndGet()) + line)
                    .collect(Collectors.joining("\n"));

            assertThat(ResultFile.parse(decorated)).isEqualTo(ResultFile.parse(log));
        }
    }

    @Test
    void anNcclTableGivesARunForEachOperation() {
        List<BenchmarkRun> runs = ResultFile.parse(NCCL_LOG);

        assertThat(runs)
                .extracting(BenchmarkRun::benchmark, BenchmarkRun::variant, ResultFileTest::figures)
                .containsExactly(
                        tuple("reduce_perf", "type float, redop sum, root 0", "[1000=0.004, 4000000000=20.0]"),
                        tuple("reduce_perf", "type float, redop max, root 0", "[1000=0.002]"));
        assertThat(runs.get(0).points()).extracting(Point::wrong).containsExactly(0L, 100L);
    }

    @Test
    void rondosOtherFormatsAreRead() {
        List<BenchmarkRun> runs = ResultFile.parse(OWN_FORMATS);

        assertThat(runs)
                .extracting(BenchmarkRun::benchmark, BenchmarkRun::unit, ResultFileTest::figures)
                .containsExactly(
                        tuple("", "us", "[8=0.25]"),
                        tuple("osu_init", "ms", "[0=120.0]"),
                        tuple("", "us", "[0=0.3]"),
                        tuple("allreduce_benchmark", "Gbps", "[400=1.6]"));
        assertThat(runs.get(0).points().get(0).protocol()).isEqualTo("shm/eager");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MPI_Put Bandwidth                       | osu_put_bw
            MPI_Put-CUDA Bi-directional Bandwidth   | osu_put_bibw
            MPI One Sided MPI_Get latency           | osu_get_latency
            MPI_Fetch_and_op latency                | osu_fop_latency
            MPI-ROCM Allreduce Latency              | osu_allreduce
            NCCL Allreduce Latency                  | osu_nccl_allreduce
            MPI Bandwidth Persistent                | osu_bandwidth_persistent
            """)
    void eachTitleIsABenchmarkOfItsOwn(String title, String command) {
        assertThat(ResultFile.parse("# OSU " + title + " Test v7.4\n# Size  X (us)\n8  1,50\n"))
                .extracting(BenchmarkRun::benchmark, ResultFileTest::figures)
                .containsExactly(tuple(command, "[8=1.5]"));
    }

    @Test
    void anAmbiguousNumberInCsvIsRefused() {
        assertThatThrownBy(() -> ResultFile.parse("Size,MB/s\n8,\"1,234\"\n"))
                .hasMessageContaining("\"1,234\" in the row of 8");
        assertThatThrownBy(() -> ResultFile.parse("Size,MB/s\n512,1.5\n\"1,024\",2.5\n"))
                .hasMessageContaining("\"1,024\" is not a size");
    }

    @Test
    void aMutilatedInputIsReadOrRefusedAndWhatIsReadCanBePlotted() {
        Random random = new Random(1);
        List<String> samples = List.of(JOB_LOG, NCCL_LOG, OWN_FORMATS, ResultFile.toJson(RUN));
        int read = 0;
        for (int trial = 0; trial < 3000; trial++) {
            StringBuilder text = new StringBuilder(samples.get(trial % samples.size()));
            for (int edit = random.nextInt(6); edit >= 0; edit--) {
                int at = random.nextInt(text.length());
                String donor =
                        random.nextBoolean() ? "0\n9e99,;\"-.#\\E$(" : samples.get(random.nextInt(samples.size()));
                int from = random.nextInt(donor.length());
                text.replace(
                        at,
                        at + random.nextInt(8),
                        donor.substring(from, Math.min(donor.length(), from + random.nextInt(30))));
            }
            try {
                for (BenchmarkRun run : ResultFile.parse(text.toString())) {
                    assertThat(HtmlReport.of(List.of(List.of(new Series("x", run, ""))))
                                    .toString())
                            .as("%s", text)
                            .doesNotContain("NaN", "Infinity");
                    read++;
                }
            } catch (CommandException e) {
                assertThat(e).hasMessageNotContaining("\n");
            }
        }
        assertThat(read).isGreaterThan(3000);
    }

    @Test
    void savedResultsReadBack() {
        assertThat(ResultFile.parse(ResultFile.toJson(RUN))).containsExactly(RUN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aJobsLogYieldsEachOsuRunHoweverItWasSaved(String charset, @TempDir Path directory) throws IOException {
        Path file = directory.resolve("job.log");
        Files.writeString(file, "\uFEFF" + JOB_LOG.replace("\n", "\r\n"), Charset.forName(charset));
        assertThat(ResultFile.read(file.toString()))
                .extracting(
                        BenchmarkRun::benchmark, BenchmarkRun::memory, BenchmarkRun::metric, ResultFileTest::figures)
                .containsExactly(
                        tuple("osu_bibw", "host-device", "Bandwidth (MB/s)", "[1=0.75, 2=1.5]"),
                        tuple("osu_ialltoall", "host", "Overall(us)", "[4=3.0]"),
                        tuple("osu_barrier", "host", "Avg Latency(us)", "[0=0.42]"),
                        tuple("osu_latency", "host", "Latency (us)", "[0=0.2]"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "formatVersion": 1 | "formatVersion": 2 | needs a newer Rondo
            "metric"           | "metrik"           | no "metric"
            "value": 1.5       | "value": -1        | cannot be -1
            "value": 1.5       | "value": null      | wrong type
            "value": 1.5       | "value": [         | not valid JSON
            {                  | hello              | no results
            """)
    void aDamagedFileIsRefusedWithTheCause(String part, String replacement, String message) {
        assertThatThrownBy(() -> ResultFile.parse(ResultFile.toJson(RUN).replace(part, replacement)))
                .isInstanceOf(CommandException.class)
                .hasMessageContaining(message);
    }

    private static String figures(BenchmarkRun run) {
        return run.points().stream()
                .map(point -> point.size() + "=" + point.value())
                .toList()
                .toString();
    }
}

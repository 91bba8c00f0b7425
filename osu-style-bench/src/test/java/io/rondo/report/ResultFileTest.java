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

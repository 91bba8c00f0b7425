package io.rondo.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.bench.buffer.ElementType;
import io.rondo.bench.loop.CollectiveOperands.Call;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    static BenchmarkOptions options(BenchmarkKind benchmark, String line) {
        OsuBenchmark tool = new OsuBenchmark(benchmark);
        return tool.options(tool.usage().parse(line.isEmpty() ? List.of() : List.of(line.split(" "))), 4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LATENCY   | -m 4                        | [0, 1, 2, 4]
            LATENCY   | -m 0:0                      | [0]
            LATENCY   | -m 0:1                      | [0, 1]
            BW        | -m :4                       | [1, 2, 4]
            BW        | -m3:20                      | [3, 6, 12]
            BW        | --message-size=2M:          | [2097152, 4194304]
            BW        | -m 8M:                      | [8388608]
            BW        | -m 1:2 -m 8:8               | [8]
            BW        | --sizes 8,1K,5              | [8, 1024, 5]
            ALLREDUCE | -m 1:16                     | [4, 8, 16]
            ALLREDUCE | -m 7:14                     | [4, 12]
            ALLTOALL  | -m 64M:1G                   | [67108864, 134217728]
            ALLTOALL  | -m 1K:8K --mem-limit 8K     | [1024, 2048]
            BARRIER   | -m 1:8                      | [0]
            """)
    void sizesFollowTheRange(BenchmarkKind benchmark, String line, String sizes) {
        assertThat(options(benchmark, line).sizes).hasToString(sizes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                    | direct
            -d cuda               | device
            -d cuda H H           | direct
            D D -W 10             | device
            -d cuda H D           | direct-device
            --memory pinned D H   | device-pinned
            --memory array        | array
            """)
    void theLettersPlaceEachSide(String line, String memory) {
        assertThat(options(BenchmarkKind.BIBW, line).memoryName()).isEqualTo(memory);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LATENCY | ''                        | 8192 | 10000 | 100
            LATENCY | ''                        | 8193 | 1000  | 10
            BW      | ''                        | 1    | 100   | 10
            BW      | ''                        | 9000 | 20    | 2
            BCAST   | -i 7                      | 9000 | 7     | 10
            BW      | --iterations=3 --warmup 0 | 1    | 3     | 0
            """)
    void iterationsAreOsusUnlessGiven(BenchmarkKind benchmark, String line, long size, int timed, int skipped) {
        assertThat(options(benchmark, line).iterationsAt(size)).isEqualTo(timed);
        assertThat(options(benchmark, line).skippedAt(size)).isEqualTo(skipped);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            BW         | --windw-size 3 | is it --window-size?
            BW         | --iters 3      | is it --iterations?
            BW         | -Q             | unknown option -Q
            BW         | -W             | --window-size needs a value
            BW         | -W 0           | from 1
            BW         | -i -5          | not '-5'
            BW         | -i 99999999999 | not '99999999999'
            BW         | -m 8:4         | above the largest
            BW         | -m 1:2:3       | not '2:3'
            BW         | -m 2G          | below 2G
            BW         | -b both        | single or multiple
            BW         | -d rocm        | takes cuda
            BW         | D              | not 'D'
            BW         | D X            | not 'D X'
            BCAST      | D D            | -d cuda
            ALLREDUCE  | -m 2           | at least 4 bytes
            LATENCY_MT | -t 2:          | not ''
            LATENCY    | --pool default | add -d cuda
            """)
    void aMistakeGetsOneLineThatNamesIt(BenchmarkKind benchmark, String line, String message) {
        assertThatThrownBy(() -> options(benchmark, line))
                .isInstanceOf(CommandException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --minbytes=4G --maxbytes=16G --stepfactor=2 --ngpus=1 | [2147483648, 4294967296, 8589934592]
            -b 1M -e 3M                                           | [524288, 1048576, 1572864]
            -b 0 -e 64 -f 4                                       | [0, 8, 32]
            -e 1K                                                 | [512]
            """)
    void ncclSizesAreSharedAmongTheRanks(String line, String blocks) {
        NcclBenchmark tool = new NcclBenchmark("alltoall_perf", BenchmarkKind.ALLTOALL);
        assertThat(tool.blockSizes(tool.usage().parse(List.of(line.split(" "))), 2, ElementType.FLOAT))
                .hasToString(blocks);
    }

    @Test
    void aLineForNcclTestsMeansTheSameHere() {
        NcclBenchmark tool = new NcclBenchmark("reduce_perf", BenchmarkKind.REDUCE);
        ParsedOptions line = tool.usage()
                .parse(List.of(
                        "-b 8 -e 1M -f 2 -g 1 -t 1 -n 10 -m 3 -w 2 -z 1 -N 4 -c 0 -p 0 -G 8 -a 0 -d half -o avg -r all"
                                .split(" ")));
        Set<String> warnings = new LinkedHashSet<>();

        List<Call> calls = tool.calls(line, 3, warnings);
        BenchmarkOptions options = tool.options(line, calls.get(2), List.of(8L));

        assertThat(calls).extracting(Call::root).containsExactly(0, 1, 2);
        assertThat(warnings)
                .containsExactly(
                        "--cudagraph has no counterpart here, and is ignored",
                        "package mpi has no avg, so sum runs in its place");
        assertThat(List.of(
                        options.element,
                        options.root,
                        options.iterationsAt(8),
                        options.cycles,
                        options.backToBack,
                        options.rankZeroTimes))
                .hasToString("[half, 2, 30, 4, false, true]");
        assertThat(line.has("tail-lat")).isFalse();
        assertThatThrownBy(() -> tool.calls(tool.usage().parse(List.of("-r", "3")), 3, warnings))
                .hasMessageContaining("a rank below 3");
    }

    @Test
    void theDistributionHasACommandForEveryToolAndEachHasAnExample() throws IOException {
        try (InputStream names = Objects.requireNonNull(BenchmarkMain.class.getResourceAsStream("benchmarks.txt"))) {
            assertThat(new String(names.readAllBytes(), StandardCharsets.UTF_8).lines())
                    .containsExactlyInAnyOrderElementsOf(BenchmarkMain.tools(0).keySet());
        }
        BenchmarkMain.tools(0)
                .forEach((name, tool) -> assertThat(tool.usage().help()).containsPattern("Example:\n.* " + name));
    }
}

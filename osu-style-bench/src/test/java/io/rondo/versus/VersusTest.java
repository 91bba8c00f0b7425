package io.rondo.versus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.versus.Sample.Cores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VersusTest {
    private static final BenchmarkCase LATENCY = new BenchmarkCase("latency", 2, "array");

    private final RatioTable table = new RatioTable(10, 3);

    @Test
    void thePeerAtEachSizeIsTheOneWithTheBestMedian() {
        List<String> rows = table.add(
                LATENCY,
                join(near(8, 1, 9, 2), near(1024, 10)),
                Map.of("sm", join(near(8, 4, 4, 4), near(1024, 40)), "ucx", join(near(8, 1, 5, 5), near(1024, 8))));

        assertThat(rows)
                .containsExactly(
                        "| latency | 2 | array | near | 8 B | us | 2.00 (400%) | 0 | 4.00 (0%) | sm | 3, 3 | 0.50 |",
                        "| latency | 2 | array | near | 1 KiB | us | 10.0 | 0 | 8.00 | ucx | 1, 1 | 1.25 |");
        assertThat(table.summary()).endsWith("| latency | 2 | array | near | 0.50 | 1.25 |");
    }

    @Test
    void nearIsComparedWithNearAndFarWithFar() {
        table.add(
                LATENCY,
                join(near(8, 1), samples(Cores.FAR, 8, 6, 6, 6), samples(Cores.MOVED, 8, 99, 99)),
                Map.of("sm", join(near(8, 2, 2, 2), samples(Cores.FAR, 8, 3))));

        assertThat(table.summary().subList(2, table.summary().size()))
                .containsExactly("| latency | 2 | array | near | 0.50 |", "| latency | 2 | array | far | 2.00 |");
    }

    @Test
    void theHopsAtBothEndsOfATurnSayHowFarTheCoresWere() {
        assertThat(Stream.of("1 40 60 0 0", "1 150 180 0 0", "1 40 180 0 0", "1 0 0 0 0"))
                .map(answer -> Sample.parse(8, answer, 100).cores())
                .containsExactly(Cores.NEAR, Cores.FAR, Cores.MOVED, Cores.ANY);
    }

    @Test
    void theBareCopyGetsARowOfItsOwn() {
        List<String> rows = table.add(
                new BenchmarkCase("bw", 2, "pinned-device"),
                samples(Cores.ANY, 80, 2),
                Map.of("ucx", samples(Cores.ANY, 80, 8), "bare", samples(Cores.ANY, 80, 1)));

        assertThat(rows)
                .map(row -> row.substring(row.indexOf("MB/s")))
                .containsExactly(
                        "MB/s | 400 | 0 | 100 | ucx | 1, 1 | 0.25 |", "MB/s | 400 | 0 | 800 | bare | 1, 1 | 2.00 |");
    }

    @Test
    void aDipIsListedWithWhatThePeerDoesThere() {
        table.add(
                LATENCY,
                join(near(8, 1), near(16, 2.2), near(32, 8.8), near(64, 35.2)),
                Map.of("sm", join(near(8, 1), near(16, 2), near(32, 2), near(64, 8))));

        assertThat(table.dips())
                .map(line -> line.substring(line.indexOf("from")))
                .containsExactly(
                        "from 16 B to 32 B bandwidth falls, -50%, and the peer's does not: +100%",
                        "from 32 B to 64 B bandwidth falls, -50%, as does the peer's: -50%");
    }

    @Test
    void onlyCollectivesRunOnMoreThanTwoRanks() {
        assertThat(options("-np 4,8 latency osu_bcast warmup").cases)
                .extracting(BenchmarkCase::ranks)
                .containsExactly(2, 4, 8, 2);
    }

    @Test
    void aMemoryThatABenchmarkCannotUseIsRefused() {
        assertThatThrownBy(() -> options("--memory device fresh")).hasMessageContaining("not device");
        assertThatThrownBy(() -> options("--memory pinned-device bcast")).hasMessageContaining("one kind of memory");
    }

    @Test
    void eachBenchmarkMeetsThePeersThatCanRunIt() {
        JobCommands commands = new JobCommands(Path.of("/rondo"), options("--baseline /bin/true"));

        assertThat(commands.peerServers(new BenchmarkCase("vector", 2, "direct")))
                .containsOnlyKeys("hand");
        assertThat(commands.peerServers(LATENCY)).containsOnlyKeys("sm", "ucx");
        assertThat(commands.peerServers(new BenchmarkCase("allreduce", 2, "device")))
                .containsOnlyKeys("sm", "ucx", "bare");
    }

    @Test
    void bothSidesGetTheSameLoopAndTheSameUcx(@TempDir Path mpi) throws IOException {
        Files.createDirectories(mpi.resolve("bin"));
        Path ucx = Files.createFile(Files.createDirectories(mpi.resolve("lib")).resolve("libucp.so.0"));
        VersusOptions options = options("--baseline /bin/true --mpirun " + mpi
                + "/bin/mpirun --ucx tcp --memory device-pinned --sizes 1KiB -W 10 bw");
        JobCommands commands = new JobCommands(Path.of("/rondo"), options);
        BenchmarkCase test = options.cases.get(0);
        String loop = "--serve /dev/null --sizes 1024 --window-size 10 --memory pinned D H";

        assertThat(commands.peerServers(test)).containsOnlyKeys("ucx");
        assertThat(String.join(" ", commands.peerServers(test).get("ucx")))
                .contains("UCX_TLS=tcp", "osu_bw")
                .endsWith(loop);
        assertThat(String.join(" ", commands.rondoServer(test, test.loop())))
                .contains("UCX_TLS=tcp", "RONDO_TRANSPORTS=ucx", "RONDO_UCX_LIBRARY=" + ucx, "osu_bw")
                .endsWith(loop);
    }

    @Test
    void optionsForMpirunMayLookLikeOurOwn() {
        VersusOptions options = new VersusOptions(
                VersusOptions.USAGE.parse(List.of("--mpirun-options", "-x RONDO_GPU_DELEGATE=0", "-x", "3")));

        assertThat(options.mpirunOptions).containsExactly("-x", "RONDO_GPU_DELEGATE=0");
        assertThat(options.untimedIterations).contains(3);
    }

    private static List<Sample> near(long size, double... micros) {
        return samples(Cores.NEAR, size, micros);
    }

    private static List<Sample> samples(Cores cores, long size, double... micros) {
        return DoubleStream.of(micros)
                .mapToObj(time -> new Sample(size, time, cores, 0, 0))
                .toList();
    }

    @SafeVarargs
    private static List<Sample> join(List<Sample>... parts) {
        List<Sample> all = new ArrayList<>();
        for (List<Sample> part : parts) {
            all.addAll(part);
        }
        return all;
    }

    private static VersusOptions options(String line) {
        return new VersusOptions(VersusOptions.USAGE.parse(List.of(line.split(" "))));
    }
}

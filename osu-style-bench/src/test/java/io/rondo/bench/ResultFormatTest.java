package io.rondo.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ResultFormatTest {
    @Test
    void latencyHasOsusColumns() {
        ResultFormat format = osu(BenchmarkKind.LATENCY, "", 2, false);
        assertThat(format.header().get(0)).startsWith("# OSU MPI Latency Test v7.0");
        assertThat(format.header()).hasSize(2).endsWith("# Size          Latency (us)");
        assertThat(format.row(result(1024, 1.5, 0))).isEqualTo("1024                    1.50");
    }

    @Test
    void bothDirectionsCountTowardsBidirectionalBandwidth() {
        ResultFormat format = osu(BenchmarkKind.BIBW, "-c -W 10 H D", 2, false);
        assertThat(format.header().get(0)).startsWith("# OSU MPI-CUDA Bi-Directional Bandwidth Test");
        assertThat(format.header()).contains("# Send Buffer on HOST (H) and Receive Buffer on DEVICE (D)");
        assertThat(words(format.row(result(1000, 4, 0)))).containsExactly("1000", "5000.00", "Pass");
        assertThat(format.row(result(1000, 4, 1))).endsWith("Fail");
    }

    @Test
    void allPairsCountTowardsTheMessageRate() {
        ResultFormat format = osu(BenchmarkKind.MBW_MR, "-W 10", 6, false);
        assertThat(format.header()).contains("# [ pairs: 3 ] [ window size: 10 ]");
        assertThat(words(format.row(result(8, 15, 0)))).containsExactly("8", "16.00", "2000000.00");
    }

    @Test
    void aBarrierHasNoSize() {
        ResultFormat format = osu(BenchmarkKind.BARRIER, "", 4, true);
        assertThat(format.header().get(2)).startsWith("# Avg Latency(us)   Min Latency(us)");
        assertThat(words(format.row(result(0, 2, 0)))).containsExactly("2.00", "1.00", "4.00", "20");
    }

    @Test
    void overlapIsTheShareOfTheCommunicationThatTheComputationHid() {
        Measurement result = new Measurement(8, 1, result(8, 10, 0).time(), 0, "", List.of(1.0, 10.0, 0.5, 1.0));
        assertThat(words(osu(BenchmarkKind.IALLREDUCE, "", 2, false).row(result)))
                .containsExactly("8", "12.50", "10.00", "10.00", "75.00");
    }

    @Test
    void busBandwidthAllowsForWhatMustCrossEachLink() {
        assertThat(nccl(BenchmarkKind.ALLREDUCE))
                .containsExactly("4000 1000 float sum -1 2.00 2.00 3.00 0 1.00 4.00 6.00 5".split(" "));
        assertThat(nccl(BenchmarkKind.ALLGATHER))
                .containsExactly("16000 4000 int8 none -1 2.00 8.00 6.00 0 1.00 16.00 12.00 5".split(" "));
        assertThat(nccl(BenchmarkKind.REDUCE))
                .containsExactly("4000 1000 float sum 0 2.00 2.00 2.00 0 1.00 4.00 4.00 5".split(" "));
    }

    @Test
    void goodputIsTheTensorsBitsOverTheSlowestRanksTime() {
        ResultFormat format =
                new GoodputFormat(new BenchmarkOptions(BenchmarkKind.ALLREDUCE, List.of(3000L)), 0, 2, List.of());
        assertThat(format.footer(List.of(result(3000, 1, 0), result(3000, 3, 0), result(3000, 2, 0))))
                .containsExactly(
                        "# Duration (us):  min 2.00  max 6.00  median 4.00  mean 4.00  deviation 2.00",
                        "# Goodput (Gbps): min 4.00  max 12.00  median 6.00  mean 7.33  deviation 4.16");
    }

    @Test
    void percentilesAreByNearestRank() {
        double[] nanos =
                IntStream.range(0, 100).mapToDouble(i -> 1000.0 * (100 - i)).toArray();
        assertThat(Timing.of(nanos)).isEqualTo(new Timing(50.5, 50.5, 50.5, 50, 90, 99, 40 / 50.5));
        assertThat(Timing.of(new double[] {2000})).isEqualTo(new Timing(2, 2, 2, 2, 2, 2, 0));
    }

    private static String[] nccl(BenchmarkKind benchmark) {
        BenchmarkOptions options = new BenchmarkOptions(benchmark, List.of(4000L)).validate(true);
        NcclFormat format = new NcclFormat("x_perf", options, List.of("a", "b", "c", "d"), Timing::mean, List.of());
        return words(format.row(format.join(options, result(4000, 2, 0), result(4000, 1, 5))));
    }

    private static ResultFormat osu(BenchmarkKind benchmark, String line, int ranks, boolean full) {
        return new OsuFormat(OptionsTest.options(benchmark, line), ranks, full, true, List.of());
    }

    private static Measurement result(long size, double micros, long wrong) {
        return new Measurement(size, 20, new Timing(micros, micros / 2, micros * 2, 0, 0, 0, 0), wrong, "", List.of());
    }

    private static String[] words(String row) {
        return row.strip().split(" +");
    }
}

package io.rondo.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LayoutTest {
    @Test
    void latencyHasOsusColumns() {
        Layout layout = osu(Benchmark.LATENCY, "", 2, false);
        assertThat(layout.header().get(0)).startsWith("# OSU MPI Latency Test v7.0");
        assertThat(layout.header()).hasSize(2).endsWith("# Size          Latency (us)");
        assertThat(layout.row(result(1024, 1.5, 0))).isEqualTo("1024                    1.50");
    }

    @Test
    void bothDirectionsCountTowardsBidirectionalBandwidth() {
        Layout layout = osu(Benchmark.BIBW, "-c -W 10 H D", 2, false);
        assertThat(layout.header().get(0)).startsWith("# OSU MPI-CUDA Bi-Directional Bandwidth Test");
        assertThat(layout.header()).contains("# Send Buffer on HOST (H) and Receive Buffer on DEVICE (D)");
        assertThat(words(layout.row(result(1000, 4, 0)))).containsExactly("1000", "5000.00", "Pass");
        assertThat(layout.row(result(1000, 4, 1))).endsWith("Fail");
    }

    @Test
    void allPairsCountTowardsTheMessageRate() {
        Layout layout = osu(Benchmark.MBW_MR, "-W 10", 6, false);
        assertThat(layout.header()).contains("# [ pairs: 3 ] [ window size: 10 ]");
        assertThat(words(layout.row(result(8, 15, 0)))).containsExactly("8", "16.00", "2000000.00");
    }

    @Test
    void aBarrierHasNoSize() {
        Layout layout = osu(Benchmark.BARRIER, "", 4, true);
        assertThat(layout.header().get(2)).startsWith("# Avg Latency(us)   Min Latency(us)");
        assertThat(words(layout.row(result(0, 2, 0)))).containsExactly("2.00", "1.00", "4.00", "20");
    }

    @Test
    void overlapIsTheShareOfTheCommunicationThatTheComputationHid() {
        Measurement result = new Measurement(8, 1, result(8, 10, 0).time(), 0, "", List.of(1.0, 10.0, 0.5, 1.0));
        assertThat(words(osu(Benchmark.IALLREDUCE, "", 2, false).row(result)))
                .containsExactly("8", "12.50", "10.00", "10.00", "75.00");
    }

    @Test
    void busBandwidthAllowsForWhatMustCrossEachLink() {
        assertThat(nccl(Benchmark.ALLREDUCE))
                .containsExactly("4000 1000 float sum -1 2.00 2.00 3.00 0 1.00 4.00 6.00 5".split(" "));
        assertThat(nccl(Benchmark.ALLGATHER))
                .containsExactly("16000 4000 byte none -1 2.00 8.00 6.00 0 1.00 16.00 12.00 5".split(" "));
    }

    @Test
    void goodputIsTheTensorsBitsOverTheSlowestRanksTime() {
        Layout layout = new GoodputLayout(new Plan(Benchmark.ALLREDUCE, List.of(3000L)), 0, 2, List.of());
        assertThat(layout.footer(List.of(result(3000, 1, 0), result(3000, 3, 0), result(3000, 2, 0))))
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

    private static String[] nccl(Benchmark benchmark) {
        Plan plan = new Plan(benchmark, List.of(4000L)).validate(true);
        NcclLayout layout = new NcclLayout(plan, List.of("a", "b", "c", "d"), List.of());
        return words(layout.row(layout.join(result(4000, 2, 0), result(4000, 1, 5))));
    }

    private static Layout osu(Benchmark benchmark, String line, int ranks, boolean full) {
        return new OsuLayout(OptionsTest.plan(benchmark, line), ranks, full, true, List.of());
    }

    private static Measurement result(long size, double micros, long wrong) {
        return new Measurement(size, 20, new Timing(micros, micros / 2, micros * 2, 0, 0, 0, 0), wrong, "", List.of());
    }

    private static String[] words(String row) {
        return row.strip().split(" +");
    }
}

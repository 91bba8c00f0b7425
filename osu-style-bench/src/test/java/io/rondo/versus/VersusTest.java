package io.rondo.versus;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class VersusTest {
    private static final Subject LATENCY = new Subject("osu_latency", 2, "array");

    private final Scores scores = new Scores(10);

    @Test
    void thePeerAtEachSizeIsTheOneWithTheBetterMedian() {
        add(Side.RONDO, LATENCY, 8, 1, 9, 2);
        add(Side.SM, LATENCY, 8, 4, 4, 4);
        add(Side.UCX, LATENCY, 8, 1, 5, 5);
        add(Side.RONDO, LATENCY, 1024, 10);
        add(Side.SM, LATENCY, 1024, 40);
        add(Side.UCX, LATENCY, 1024, 8);
        assertThat(scores.rows(LATENCY))
                .containsExactly(
                        "| osu_latency | 2 | array | 8 B | us | 2.00 (400%) | 0 | 4.00 (0%) | sm | 0.50 |",
                        "| osu_latency | 2 | array | 1 KiB | us | 10.0 | 0 | 8.00 | ucx | 1.25 |");
    }

    @Test
    void aMachineThatSlowsDownMidwayLeavesTheRatioAlone() {
        add(Side.RONDO, LATENCY, 8, 1, 1, 3, 3, 3);
        add(Side.SM, LATENCY, 8, 1, 1, 1, 3, 3);
        assertThat(scores.rows(LATENCY).get(0)).endsWith("| sm | 1.00 |");
    }

    @Test
    void theBareCopyGetsARowOfItsOwn() {
        Subject bandwidth = new Subject("osu_bw", 2, "pinned-device");
        add(Side.RONDO, bandwidth, 80, 2);
        add(Side.UCX, bandwidth, 80, 8);
        add(Side.BARE, bandwidth, 80, 1);
        assertThat(scores.rows(bandwidth))
                .map(row -> row.substring(row.indexOf("MB/s")))
                .containsExactly("MB/s | 400 | 0 | 100 | ucx | 0.25 |", "MB/s | 400 | 0 | 800 | bare | 2.00 |");
    }

    @Test
    void aDipIsListedWithWhatThePeerDoesThere() {
        double[] ours = {1, 2.2, 8.8, 35.2};
        double[] theirs = {1, 2, 2, 8};
        for (int i = 0; i < ours.length; i++) {
            add(Side.RONDO, LATENCY, 8 << i, ours[i]);
            add(Side.SM, LATENCY, 8 << i, theirs[i]);
        }
        assertThat(scores.dips(LATENCY))
                .map(line -> line.substring(line.indexOf("from")))
                .containsExactly(
                        "from 16 B to 32 B bandwidth falls, -50%, and the peer's does not: +100%",
                        "from 32 B to 64 B bandwidth falls, -50%, as does the peer's: -50%");
    }

    @Test
    void onlyCollectivesRunOnMoreThanTwoRanks() {
        assertThat(match("-np 4,8 latency osu_bcast").subjects)
                .extracting(Subject::ranks)
                .containsExactly(2, 4, 8);
    }

    @Test
    void eachBenchmarkMeetsThePeersThatCanRunIt() {
        Match match = match("--memory direct vector latency");
        assertThat(match.peersOf(match.subjects.get(0))).containsExactly(Side.HAND);
        assertThat(match.peersOf(match.subjects.get(1))).containsExactly(Side.SM, Side.UCX);
        assertThat(match.peersOf(new Subject("osu_allreduce", 2, "device"))).contains(Side.BARE);
    }

    @Test
    void bothSidesGetTheSameLoopAndTheSameUcx() {
        Match match = match("--ucx tcp --memory device-pinned --sizes 1KiB -W 10 --jit-warmup 1 bw");
        Subject subject = match.subjects.get(0);
        assertThat(match.peersOf(subject)).containsExactly(Side.UCX);
        assertThat(String.join(" ", match.programArguments(Side.UCX.against(subject))))
                .isEqualTo("osu_bw --sizes 1024 --window-size 10 --orders --memory pinned D H");
        assertThat(String.join(" ", match.programArguments(Side.RONDO.against(subject))))
                .isEqualTo("osu_bw --sizes 1024 --jit-warmup 1 --window-size 10 --memory pinned D H");
        assertThat(match.launcher(Side.UCX.against(subject))).contains("UCX_TLS=tcp");
        assertThat(match.launcher(Side.RONDO.against(subject))).contains("UCX_TLS=tcp", "RONDO_TRANSPORTS=ucx");
    }

    @Test
    void optionsForMpirunMayLookLikeOurOwn() {
        Match match = new Match(Match.USAGE.parse(List.of("--mpirun-options", "-x RONDO_GPU_DELEGATE=0", "-x", "3")));
        assertThat(match.mpirunOptions()).containsExactly("-x", "RONDO_GPU_DELEGATE=0");
        assertThat(match.skippedBefore(100)).isEqualTo(3);
    }

    private void add(Side side, Subject subject, long size, double... runs) {
        for (double micros : runs) {
            scores.add(side.against(subject), size, new Scores.Result(micros, 0));
        }
    }

    private static Match match(String line) {
        return new Match(Match.USAGE.parse(List.of(line.split(" "))));
    }
}

package io.rondo.versus;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class VersusTest {
    @Test
    void thePeerAtEachSizeIsTheOneWithTheBetterMedian() {
        Subject latency = new Subject("osu_latency", 2, "array");
        Scores scores = new Scores();
        for (String ours : List.of("1.0", "9.0", "2.0")) {
            scores.add(Side.RONDO, latency, "Size,Latency (us)\n8," + ours + "\n1024,10.0\n");
        }
        scores.add(Side.SM, latency.inC(), "8,4.0\n1024,40.0\n");
        scores.add(Side.UCX, latency.inC(), "8,5.0\n1024,8.0\n");
        assertThat(scores.table(List.of(latency)).lines())
                .endsWith(
                        "| osu_latency | 2 | array | 8 B | us | 2.00 (400%) | 4.00 | sm | 0.50 |",
                        "| osu_latency | 2 | array | 1 KiB | us | 10.0 (0%) | 8.00 | ucx | 1.25 |");
    }

    @Test
    void moreBandwidthIsLessTime() {
        Subject bandwidth = new Subject("osu_bibw", 2, "device");
        Scores scores = new Scores();
        scores.add(Side.RONDO, bandwidth, "8,400.0\n");
        scores.add(Side.SM, bandwidth, "8,50.0\n");
        scores.add(Side.UCX, bandwidth, "8,100.0\n");
        assertThat(scores.table(List.of(bandwidth))).endsWith("| 400 | 100 | ucx | 0.25 |\n");
    }

    @Test
    void onlyCollectivesRunOnMoreThanTwoRanks() {
        assertThat(match("-np 4,8 latency osu_bcast").subjects)
                .extracting(Subject::ranks)
                .containsExactly(2, 4, 8);
    }

    @Test
    void bothSidesGetTheSameLoopAndTheSameUcx() {
        Match match = match("--ucx tcp --memory device-pinned --sizes 1KiB -W 10 --jit-warmup 1 bw");
        Subject subject = match.subjects.get(0);
        assertThat(match.peers).containsExactly(Side.UCX);
        assertThat(String.join(" ", match.benchmarkArguments(subject, false)))
                .isEqualTo("--csv --sizes 1024 --window-size 10 --memory pinned D H");
        assertThat(String.join(" ", match.benchmarkArguments(subject, true)))
                .isEqualTo("--csv --sizes 1024 --window-size 10 --jit-warmup 1 --memory pinned D H");
        assertThat(match.launcher(Side.UCX, subject)).contains("UCX_TLS=tcp");
        assertThat(match.launcher(Side.RONDO, subject)).contains("UCX_TLS=tcp", "RONDO_TRANSPORTS=ucx");
    }

    private static Match match(String line) {
        return new Match(Match.USAGE.parse(List.of(line.split(" "))));
    }
}

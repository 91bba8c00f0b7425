package io.rondo.comm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.diagnostics.RondoException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The local arithmetic of groups and topologies, at sizes that no test job has. */
class ShapesTest {
    private static final ProcessGroup TEN =
            new ProcessGroup(IntStream.range(0, 10).toArray(), List.of());

    @ParameterizedTest
    @CsvSource({
        "6, 0 0, 3 2",
        "7, 0 0, 7 1",
        "6, 0 3 0, 2 3 1",
        "72, 0 0, 9 8",
        "360, 0 0 0, 9 8 5",
        "1, 0 0, 1 1",
        "12, 4 3, 4 3",
        "2147483647, 0 0, 2147483647 1"
    })
    void dimensionsAreAsEvenAsPossible(int ranks, String given, String expected) {
        int[] lengths = parse(given);
        Dimensions.fill(ranks, lengths);
        assertThat(lengths).isEqualTo(parse(expected));
    }

    @Test
    void noThreeSidesAreMoreEvenThanThoseChosen() {
        for (int ranks = 1; ranks <= 400; ranks++) {
            int least = ranks;
            for (int longest = 1; longest <= ranks; longest++) {
                for (int middle = 1; middle <= longest; middle++) {
                    int shortest = ranks / longest / middle;
                    if (longest * middle * shortest == ranks && shortest <= middle) {
                        least = Math.min(least, longest - shortest);
                    }
                }
            }
            int[] lengths = new int[3];
            Dimensions.fill(ranks, lengths);
            assertThat(new int[] {lengths[0] * lengths[1] * lengths[2], lengths[0] - lengths[2]})
                    .containsExactly(ranks, least);
        }
    }

    @ParameterizedTest
    @CsvSource({"7, 0 3 0", "8, 2 2", "4, -1 0", "0, 0"})
    void impossibleDimensionsAreRefused(int ranks, String given) {
        assertThatThrownBy(() -> Dimensions.fill(ranks, parse(given))).hasMessageContaining("cannot fill a grid");
    }

    @ParameterizedTest
    @CsvSource({"0 9 3, 0 3 6 9", "8 1 -3, 8 5 2", "4 4 -7, 4", "1 10 4, 1 5 9"})
    void aRangeStepsFromFirstTowardsLast(String range, String expected) {
        assertThat(TEN.expand(new int[][] {parse(range)})).isEqualTo(parse(expected));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0 9 0", "2 5 -1", "0 10 1", "-1 3 1", "0 1"})
    void aRangeThatLeavesTheGroupIsRefused(String range) {
        assertThatThrownBy(() -> TEN.expand(new int[][] {parse(range)})).isInstanceOf(RondoException.class);
    }

    @Test
    void neighboursInAGridComeByDimensionLowerFirst() {
        Grid grid = new Grid(new int[] {2, 3, 4}, new boolean[] {false, true, false}, 24);
        assertThat(grid.coordinatesOf(15)).containsExactly(1, 0, 3);
        assertThat(grid.sources(15)).containsExactly(3, Topology.NOBODY, 23, 19, 14, Topology.NOBODY);
        assertThat(grid.shifted(15, 1, Integer.MAX_VALUE)).isEqualTo(19);
    }

    @Test
    void malformedGraphsAreRefused() {
        assertThatThrownBy(() -> new Graph(parse("2 1"), parse("1 0"), 2)).hasMessageContaining("must rise");
        assertThatThrownBy(() -> new Graph(parse("1 2"), parse("1 2"), 3)).hasMessageContaining("node 2");
        assertThatThrownBy(() -> new DistributedGraph.Edges(parse("0"), parse("-1"), 1))
                .hasMessageContaining("negative weight");
    }

    private static int[] parse(String numbers) {
        return Arrays.stream(numbers.split(" ")).mapToInt(Integer::parseInt).toArray();
    }
}

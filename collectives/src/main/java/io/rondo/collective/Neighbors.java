package io.rondo.collective;

import java.util.Arrays;
import java.util.List;

/**
 * Whom a rank hears from and talks to in a neighbourhood collective, in the order of the blocks of its buffers. A
 * missing neighbour is {@link CommCollectives#PROC_NULL}.
 *
 * @param cartesian whether the lists hold the lower and then the upper neighbour of each dimension
 */
public record Neighbors(List<Integer> sources, List<Integer> destinations, boolean cartesian) {
    /** The neighbours in a grid: the lower and then the upper one of each dimension. */
    public static Neighbors ofGrid(int[] ranks) {
        return new Neighbors(list(ranks), list(ranks), true);
    }

    public static Neighbors ofGraph(int[] sources, int[] destinations) {
        return new Neighbors(list(sources), list(destinations), false);
    }

    private static List<Integer> list(int[] ranks) {
        return Arrays.stream(ranks).boxed().toList();
    }
}

package io.rondo.tune;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Divides the sizes among the candidates, in few ranges: the cheapest path through the timings, size by size. */
final class Crossovers {
    /** Less than half of the least gain, so that the defaults' own crossovers always pay. */
    private static final double SWITCH_COST = 0.015;

    private Crossovers() {}

    /**
     * The winning candidate at each size.
     *
     * @param defaultAt the candidate that the defaults choose, by the index of a size
     * @param firstOnlyLeads whether the first candidate, once left, cannot serve a larger size
     */
    static int[] winners(CandidateTimes times, IntUnaryOperator defaultAt, boolean firstOnlyLeads) {
        int sizes = times.sizes().size();
        int[][] before = new int[sizes][times.candidates()];
        double[] totals = new double[times.candidates()];
        for (int size = 0; size < sizes; size++) {
            double[] earlier = totals.clone();
            int leader = CandidateTimes.cheapest(earlier);
            for (int candidate = 0; candidate < totals.length; candidate++) {
                boolean stays =
                        (firstOnlyLeads && candidate == 0) || earlier[candidate] <= earlier[leader] + SWITCH_COST;
                before[size][candidate] = stays ? candidate : leader;
                totals[candidate] = (stays ? earlier[candidate] : earlier[leader] + SWITCH_COST)
                        + times.cost(candidate, defaultAt.applyAsInt(size), size);
            }
        }
        int[] winners = new int[sizes];
        winners[sizes - 1] = CandidateTimes.cheapest(totals);
        for (int size = sizes - 1; size > 0; size--) {
            winners[size - 1] = before[size][winners[size]];
        }
        return winners;
    }

    /** Joins neighbouring sizes of the same winner. The ranges begin at 0 and end at twice the largest size. */
    static List<Range> ranges(List<Long> sizes, int[] winners) {
        List<Range> ranges = new ArrayList<>();
        long from = 0;
        for (int size = 0; size < winners.length; size++) {
            boolean last = size == winners.length - 1;
            if (last || winners[size + 1] != winners[size]) {
                long until = last ? 2 * sizes.get(size) : between(sizes.get(size), sizes.get(size + 1));
                ranges.add(new Range(winners[size], from, until));
                from = until;
            }
        }
        return ranges;
    }

    /** The first power of two past the geometric middle. */
    private static long between(long smaller, long larger) {
        return Math.min(larger, 2 * Long.highestOneBit((long) Math.sqrt((double) smaller * larger)));
    }

    /** The bytes from one size up to, but without, another. */
    record Range(int winner, long from, long until) {}
}

package io.rondo.tune;

import io.rondo.report.Figures;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The timings of a sweep's candidates, and which is best. Candidates, workloads and sizes go by their indexes. A candidate is as good
 * as its worst workload, so that no kind of program pays much for another's gain.
 */
final class CandidateTimes {
    /** A gain below this is not worth a setting, however steady the timings. */
    private static final double LEAST_GAIN = 0.04;

    private final List<Long> sizes;
    private final List<double[][][]> rounds;
    /** By size, workload and candidate. */
    private final double[][][] times;

    /** Each round has timings by size, workload and candidate, with NaN for those that were left out. */
    CandidateTimes(List<Long> sizes, List<double[][][]> rounds) {
        this.sizes = sizes;
        this.rounds = rounds;
        this.times = new double[sizes.size()][][];
        Arrays.setAll(
                times,
                size -> workloads()
                        .mapToObj(workload -> estimate(workload, size))
                        .toArray(double[][]::new));
    }

    List<Long> sizes() {
        return sizes;
    }

    int candidates() {
        return rounds.get(0)[0][0].length;
    }

    /** In microseconds. */
    double time(int candidate, int workload, int size) {
        return times[size][workload][candidate];
    }

    /** A candidate's time over that of the best from {@code firstRival} on, in the workload where that is most. */
    double loss(int candidate, int firstRival, int size) {
        return workloads()
                .mapToDouble(workload -> time(candidate, workload, size)
                        / Arrays.stream(times[size][workload], firstRival, candidates())
                                .min()
                                .orElseThrow())
                .max()
                .orElseThrow();
    }

    /** What a candidate loses against the best at a size, as a logarithm. One that is not the default also pays for the noise. */
    double cost(int candidate, int byDefault, int size) {
        double handicap = candidate == byDefault ? 0 : Math.max(LEAST_GAIN, noise(candidate, byDefault, size));
        return Math.log(loss(candidate, 0, size)) + handicap;
    }

    /** The one candidate that is best over all sizes, where the first is the default. */
    int overallWinner() {
        double[] costs = new double[candidates()];
        Arrays.setAll(
                costs,
                candidate -> IntStream.range(0, sizes.size())
                        .mapToDouble(size -> cost(candidate, 0, size))
                        .sum());
        return cheapest(costs);
    }

    /** The sizes at which the second candidate differs from the first by more than the noise, either way. */
    private List<Integer> differingSizes() {
        return IntStream.range(0, sizes.size())
                .filter(size -> cost(1, 0, size) < cost(0, 0, size) || cost(0, 1, size) < cost(1, 1, size))
                .boxed()
                .toList();
    }

    /** Whether, at those sizes, the second candidate gains more than it loses. */
    boolean confirmsSecond() {
        return differingSizes().stream()
                        .mapToDouble(size -> cost(0, 0, size) - cost(1, 1, size))
                        .sum()
                > 0;
    }

    /** The index of the first of the lowest. */
    static int cheapest(double[] costs) {
        return IntStream.range(0, costs.length)
                .reduce((best, other) -> costs[other] < costs[best] ? other : best)
                .orElseThrow();
    }

    /**
     * Every candidate's time, by way of its ratio to the fastest one's in the same round: a machine whose speed changes
     * from round to round then shifts them all alike.
     */
    private double[] estimate(int workload, int size) {
        int fastest = IntStream.range(0, candidates())
                .boxed()
                .min(Comparator.comparingDouble(candidate -> Figures.median(timings(candidate, workload, size))))
                .orElseThrow();
        double unit = Figures.median(timings(fastest, workload, size));
        return IntStream.range(0, candidates())
                .mapToDouble(candidate -> unit * Figures.median(ratios(candidate, fastest, workload, size)))
                .toArray();
    }

    /** About the standard error of the logarithm of two candidates' ratio. */
    private double noise(int candidate, int other, int size) {
        return workloads()
                .mapToObj(workload -> ratios(candidate, other, workload, size))
                .mapToDouble(sorted -> {
                    int quarter = sorted.size() / 4;
                    return Math.log(sorted.get(sorted.size() - 1 - quarter) / sorted.get(quarter))
                            / Math.sqrt(sorted.size());
                })
                .average()
                .orElseThrow();
    }

    private List<Double> timings(int candidate, int workload, int size) {
        return rounds.stream()
                .map(round -> round[size][workload][candidate])
                .filter(micros -> !micros.isNaN())
                .toList();
    }

    /** In rising order. */
    private List<Double> ratios(int candidate, int other, int workload, int size) {
        return rounds.stream()
                .map(round -> round[size][workload][candidate] / round[size][workload][other])
                .filter(ratio -> !ratio.isNaN())
                .sorted()
                .toList();
    }

    private IntStream workloads() {
        return IntStream.range(0, rounds.get(0)[0].length);
    }
}

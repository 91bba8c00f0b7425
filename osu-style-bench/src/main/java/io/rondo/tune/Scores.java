package io.rondo.tune;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The timings of a contest, and who wins it. Candidates, workloads and sizes go by their indexes. A candidate is as good
 * as its worst workload, so that no kind of program pays much for another's gain.
 */
final class Scores {
    /** A gain below this is not worth a setting, however steady the timings. */
    private static final double LEAST_GAIN = 0.05;

    private final List<Long> sizes;
    private final double[][][][] micros;

    /** Takes timings by candidate, workload, size and repeat. */
    Scores(List<Long> sizes, double[][][][] micros) {
        this.sizes = sizes;
        this.micros = micros;
    }

    List<Long> sizes() {
        return sizes;
    }

    int candidates() {
        return micros.length;
    }

    /** Disturbances only ever add time, so the lower quartile is steadier than the median. */
    double time(int candidate, int workload, int size) {
        return quartile(candidate, workload, size, 1);
    }

    /** What a candidate loses against the best at a size, as a logarithm. A challenger also pays for the noise. */
    double cost(int candidate, int incumbent, int size) {
        double handicap =
                candidate == incumbent ? 0 : Math.max(LEAST_GAIN, noise(candidate, size) + noise(incumbent, size));
        double loss = workloads()
                .mapToDouble(workload -> Math.log(time(candidate, workload, size) / best(workload, size)))
                .max()
                .orElse(0);
        return loss + handicap;
    }

    /** The one candidate that is best over all sizes, where the first is the incumbent. */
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
    List<Integer> differingSizes() {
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

    private double best(int workload, int size) {
        return IntStream.range(0, candidates())
                .mapToDouble(candidate -> time(candidate, workload, size))
                .min()
                .orElseThrow();
    }

    private double noise(int candidate, int size) {
        return workloads()
                .mapToDouble(workload ->
                        Math.log(quartile(candidate, workload, size, 3) / time(candidate, workload, size)) / 2)
                .average()
                .orElse(0);
    }

    private double quartile(int candidate, int workload, int size, int which) {
        double[] sorted =
                Arrays.stream(micros[candidate][workload][size]).sorted().toArray();
        return sorted[(sorted.length - 1) * which / 4];
    }

    private IntStream workloads() {
        return IntStream.range(0, micros[0].length);
    }
}

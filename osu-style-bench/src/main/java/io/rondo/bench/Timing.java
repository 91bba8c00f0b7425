package io.rondo.bench;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;

/**
 * Times of one iteration in microseconds. Each but the extremes is an average over the ranks that keep time.
 *
 * @param min the mean of the fastest rank
 * @param max the mean of the slowest rank
 * @param noise half the gap between the slowest and the fastest fifth of the run, as a fraction of the mean
 */
record Timing(double mean, double min, double max, double p50, double p90, double p99, double noise) {
    private static final int BATCHES = 5;

    /** One rank's timing. */
    static Timing of(double[] nanos) {
        double[] micros = Arrays.stream(nanos).map(time -> time / 1e3).toArray();
        double mean = Arrays.stream(micros).sum() / micros.length;
        double noise = mean == 0 ? 0 : batchSpread(micros) / mean;
        Arrays.sort(micros);
        return new Timing(
                mean, mean, mean, percentile(micros, 50), percentile(micros, 90), percentile(micros, 99), noise);
    }

    /** The timing of all ranks together, in which this one has a part if {@code counts}. */
    Timing across(ControlComm control, boolean counts) {
        double[] own = {1, mean, p50, p90, p99, noise};
        double[] sums = control.sum(counts ? own : new double[own.length]);
        double ranks = sums[0];
        return new Timing(
                sums[1] / ranks,
                control.min(counts ? min : Double.POSITIVE_INFINITY),
                control.max(counts ? max : 0),
                sums[2] / ranks,
                sums[3] / ranks,
                sums[4] / ranks,
                sums[5] / ranks);
    }

    private static double percentile(double[] sorted, int percent) {
        return sorted[(int) ((sorted.length * (long) percent + 99) / 100) - 1];
    }

    private static double batchSpread(double[] times) {
        int batches = Math.min(BATCHES, times.length);
        int length = times.length / batches;
        DoubleSummaryStatistics means = new DoubleSummaryStatistics();
        for (int batch = 0; batch < batches; batch++) {
            means.accept(
                    Arrays.stream(times, batch * length, (batch + 1) * length).sum() / length);
        }
        return (means.getMax() - means.getMin()) / 2;
    }
}

package io.rondo.report;

import java.util.List;
import java.util.Map;

/**
 * The results of one benchmark command.
 *
 * @param benchmark the command, such as {@code osu_bw}
 * @param memory such as {@code array} or {@code direct-device}
 * @param ranks zero if unknown
 * @param metric the heading of the points' values, with their unit
 * @param environment versions, settings, binding and devices
 * @param points in order of size
 */
public record BenchmarkRun(
        String benchmark,
        String memory,
        int ranks,
        String metric,
        Map<String, String> environment,
        List<Point> points) {

    /**
     * The result at one size.
     *
     * @param noise the uncertainty of the value, as a fraction of it
     * @param protocol the protocol or algorithm used; empty if unknown
     * @param wrong the elements that failed validation
     * @param columns all that the command printed, by heading
     */
    public record Point(
            long size, double value, double noise, String protocol, long wrong, Map<String, Object> columns) {}

    /** Whether the values are rates, of which more is better, and not times. */
    boolean isRate() {
        return metric.contains("/s") || metric.contains("bps");
    }
}

package io.rondo.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The results of one benchmark command.
 *
 * @param benchmark the command, such as {@code osu_bw}; empty if a table does not name it
 * @param memory such as {@code array} or {@code direct-device}
 * @param ranks zero if unknown
 * @param metric the heading of the points' values, with their unit
 * @param environment versions, settings, binding and devices
 * @param points one or more for each size
 */
public record BenchmarkRun(
        String benchmark,
        String memory,
        int ranks,
        String metric,
        Map<String, String> environment,
        List<Point> points) {
    /** What tables in the manner of nccl-tests are judged by. Unlike busbw, it follows exactly from the printed time. */
    static final String NCCL_METRIC = "algbw (GB/s)";

    /** The columns of such a table that say what a row measures. */
    static final List<String> NCCL_CONDITIONS = List.of("type", "redop", "root");

    private static final Pattern UNIT = Pattern.compile("\\w+/s|Gbps|\\b[mu]s\\b");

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

    /** Values of different units cannot be set against each other, whatever the benchmark's name. */
    String unit() {
        Matcher unit = UNIT.matcher(metric);
        return unit.find() ? unit.group() : metric;
    }

    /** What tells this run from others of its benchmark in the same file. */
    String variant() {
        Stream<String> conditions = Stream.of("datatype", "window creation", "synchronization", "type", "redop", "root")
                .filter(environment::containsKey)
                .map(name -> name + " " + environment.get(name));
        return Stream.concat(Stream.of(memory), conditions)
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(", "));
    }

    /** A run for each type, operation and root among the points, which nccl-tests prints in one table. */
    Stream<BenchmarkRun> splitByConditions() {
        Map<Map<String, String>, List<Point>> parts = new LinkedHashMap<>();
        for (Point point : points) {
            Map<String, String> facts = new TreeMap<>(environment);
            for (String name : NCCL_CONDITIONS) {
                Object cell = point.columns.get(name);
                if (cell != null) {
                    facts.put(name, cell.toString());
                }
            }
            parts.computeIfAbsent(facts, key -> new ArrayList<>()).add(point);
        }
        return parts.entrySet().stream()
                .map(part -> new BenchmarkRun(benchmark, memory, ranks, metric, part.getKey(), part.getValue()));
    }
}

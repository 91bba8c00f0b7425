package io.rondo.report;

import io.rondo.report.BenchmarkRun.Point;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A run under the name that a report gives it, with one point for each size. */
final class Series {
    /** From one size to the next, or from one run to another. */
    record Step(Point from, Point to) {
        /** The uncertainty of the ratio of the two values. */
        double noise() {
            return Math.hypot(from.noise(), to.noise());
        }
    }

    final String label;
    final BenchmarkRun run;
    final NavigableMap<Long, Point> points = new TreeMap<>();

    Series(String label, BenchmarkRun run) {
        this.label = label;
        this.run = run;
        run.points().stream()
                .collect(Collectors.groupingBy(Point::size))
                .forEach((size, repeats) -> points.put(size, typical(repeats)));
    }

    /** The runs of a file, which are told apart by their memory and their number where the label is not enough. */
    static List<Series> read(String file, String label) {
        List<BenchmarkRun> runs = ResultFile.read(file);
        List<Series> all = new ArrayList<>();
        for (BenchmarkRun run : runs) {
            boolean alone = runs.stream()
                            .filter(other -> other.benchmark().equals(run.benchmark()))
                            .count()
                    == 1;
            all.add(new Series(alone ? label : "%s #%s (%s)".formatted(label, all.size() + 1, run.memory()), run));
        }
        return all;
    }

    /** Every fact that any of the series has, with each one's value for it, or a dash. */
    static Map<String, List<String>> environments(List<Series> all) {
        TreeSet<String> names = new TreeSet<>();
        all.forEach(series -> names.addAll(series.run.environment().keySet()));
        Map<String, List<String>> facts = new TreeMap<>();
        for (String name : names) {
            facts.put(
                    name,
                    all.stream()
                            .map(series -> series.run.environment().getOrDefault(name, "-"))
                            .toList());
        }
        return facts;
    }

    /** The steps at which the protocol or algorithm changes. */
    List<Step> switches() {
        return steps().stream()
                .filter(step ->
                        !step.from.protocol().isEmpty() && !step.to.protocol().isEmpty())
                .filter(step -> !step.from.protocol().equals(step.to.protocol()))
                .toList();
    }

    List<Step> dips() {
        return steps().stream().filter(step -> fall(step) > Figures.DIP).toList();
    }

    /** The fraction of its throughput that a step loses. */
    double fall(Step step) {
        return 1 - throughput(step.to) / throughput(step.from);
    }

    /** The points that logarithmic axes have a place for. */
    List<Point> positive() {
        return points.values().stream()
                .filter(point -> point.size() > 0 && point.value() > 0)
                .toList();
    }

    private double throughput(Point point) {
        return run.isRate() ? point.value() : point.size() / point.value();
    }

    private List<Step> steps() {
        List<Point> usable = positive();
        List<Step> steps = new ArrayList<>();
        for (int i = 1; i < usable.size(); i++) {
            steps.add(new Step(usable.get(i - 1), usable.get(i)));
        }
        return steps;
    }

    /** The median of repeated measurements, with half their interquartile range as further noise. */
    private static Point typical(List<Point> repeats) {
        List<Point> sorted = repeats.stream()
                .sorted(Comparator.comparingDouble(Point::value))
                .toList();
        int count = sorted.size();
        Point middle = sorted.get(count / 2);
        double range = sorted.get(count * 3 / 4).value() - sorted.get(count / 4).value();
        double noise = middle.noise() + (middle.value() > 0 ? range / 2 / middle.value() : 0);
        long wrong = sorted.stream().mapToLong(Point::wrong).sum();
        return new Point(middle.size(), middle.value(), noise, middle.protocol(), wrong, middle.columns());
    }
}

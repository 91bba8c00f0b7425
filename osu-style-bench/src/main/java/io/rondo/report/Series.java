package io.rondo.report;

import io.rondo.report.BenchmarkRun.Point;
import io.rondo.usage.CommandException;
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

    /**
     * A fall of throughput, over one step or several.
     *
     * @param first the first point after the peak
     * @param depth the fraction of the peak's throughput that is lost at the bottom
     */
    record Dip(Point peak, Point first, Point bottom, double depth) {
        boolean isWithinNoise() {
            return new Step(peak, bottom).noise() >= depth;
        }
    }

    private static final int MOST_RUNS = 1000;

    /** The benchmark's name. A table without one is known by what it shows, so that it meets only its like. */
    final String benchmark;

    final String label;
    final BenchmarkRun run;
    final NavigableMap<Long, Point> points = new TreeMap<>();

    Series(String label, BenchmarkRun run, String assumedName) {
        String name = run.benchmark().isEmpty() ? assumedName : run.benchmark();
        this.benchmark = name.isEmpty() ? describe(run) : name;
        this.label = label;
        this.run = run;
        run.points().stream()
                .collect(Collectors.groupingBy(Point::size))
                .forEach((size, repeats) -> points.put(size, typical(repeats)));
    }

    /**
     * The runs of a file, which are told apart by their number and variant where the label is not enough.
     *
     * @param assumedName the benchmark of tables that name none; empty if unknown
     */
    static List<Series> read(String file, String label, String assumedName) {
        List<BenchmarkRun> runs = ResultFile.read(file);
        if (runs.size() > MOST_RUNS) {
            throw new CommandException(
                    "%s holds %d runs, and at most %d can be shown".formatted(file, runs.size(), MOST_RUNS));
        }
        List<Series> all = new ArrayList<>();
        for (BenchmarkRun run : runs) {
            boolean alone = runs.stream()
                            .filter(other -> other.benchmark().equals(run.benchmark()))
                            .count()
                    == 1;
            String variant = run.variant().isEmpty() ? "" : " (" + run.variant() + ")";
            all.add(new Series(alone ? label : label + " #" + (all.size() + 1) + variant, run, assumedName));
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

    /** A dip lasts until throughput is back at its peak, or has clearly begun to rise again. */
    List<Dip> dips() {
        List<Point> usable = positive();
        List<Dip> dips = new ArrayList<>();
        int peak = 0;
        while (peak < usable.size() - 1) {
            int bottom = peak;
            for (int next = peak + 1;
                    next < usable.size()
                            && fall(usable.get(peak), usable.get(next)) > 0
                            && fall(usable.get(next), usable.get(bottom)) <= Figures.DIP;
                    next++) {
                bottom = fall(usable.get(bottom), usable.get(next)) > 0 ? next : bottom;
            }
            double depth = fall(usable.get(peak), usable.get(bottom));
            if (depth > Figures.DIP) {
                dips.add(new Dip(usable.get(peak), usable.get(peak + 1), usable.get(bottom), depth));
            }
            peak = Math.max(peak + 1, bottom);
        }
        return dips;
    }

    /** The fraction of its throughput that is lost from one point to another. */
    private double fall(Point from, Point to) {
        return 1 - throughput(to) / throughput(from);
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

    private static String describe(BenchmarkRun run) {
        Map<String, String> facts = run.environment();
        return facts.containsKey("type")
                ? "unnamed nccl-tests table (%s, %s)"
                        .formatted(
                                facts.getOrDefault("redop", "none").equals("none") ? "no reduction" : "reduction",
                                facts.getOrDefault("root", "-1").equals("-1") ? "no root" : "rooted")
                : "unnamed table of " + run.metric();
    }
}

package io.rondo.bench;

import io.rondo.diagnostics.RondoVersion;
import io.rondo.report.Figures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** A line for each job and statistics over all. A job lasts until its slowest rank has the result. */
final class GoodputFormat implements ResultFormat {
    private final BenchmarkOptions options;
    private final int warmUpJobs;
    private final int ranks;
    private final Column goodput = new Column("Goodput (Gbps)", 20, GoodputFormat::gigabitsPerSecond);
    private final List<Column> columns = new ArrayList<>();
    private final IdentityHashMap<Measurement, Integer> numbers = new IdentityHashMap<>();

    GoodputFormat(BenchmarkOptions options, int warmUpJobs, int ranks, List<Column> extras) {
        this.options = options;
        this.warmUpJobs = warmUpJobs;
        this.ranks = ranks;
        columns.add(new Column("# Job", -10, job -> numbers.getOrDefault(job, 0)));
        columns.add(new Column("Duration (us)", 20, GoodputFormat::micros));
        columns.add(goodput);
        if (options.validate) {
            columns.add(new Column("Wrong", 12, Measurement::wrong));
        }
        columns.addAll(extras);
    }

    /** Gives the job its number, and says whether it comes after the warm-up or failed in it. */
    boolean admit(Measurement job) {
        int number = numbers.size() + 1 - warmUpJobs;
        numbers.put(job, number);
        return number > 0 || job.wrong() > 0;
    }

    @Override
    public List<String> header() {
        return List.of(
                "# Allreduce of %s %s elements on %s ranks, after %s warm-up jobs (Rondo %s)"
                        .formatted(
                                options.largest() / options.element.bytes(),
                                options.element,
                                ranks,
                                warmUpJobs,
                                RondoVersion.VERSION),
                "# Using " + options.leaders.description(),
                headings());
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public Column metric() {
        return goodput;
    }

    @Override
    public List<String> footer(List<Measurement> jobs) {
        return List.of(
                statistics("Duration (us)", jobs, GoodputFormat::micros),
                statistics(goodput.heading(), jobs, GoodputFormat::gigabitsPerSecond));
    }

    private static String statistics(String name, List<Measurement> jobs, ToDoubleFunction<Measurement> measure) {
        List<Double> values = jobs.stream().map(measure::applyAsDouble).toList();
        double mean = jobs.stream().mapToDouble(measure).sum() / jobs.size();
        double squares = values.stream()
                .mapToDouble(value -> (value - mean) * (value - mean))
                .sum();
        return String.format(
                Locale.ROOT,
                "# %-15s min %.2f  max %.2f  median %.2f  mean %.2f  deviation %.2f",
                name + ":",
                Collections.min(values),
                Collections.max(values),
                Figures.median(values),
                mean,
                Math.sqrt(squares / Math.max(1, jobs.size() - 1)));
    }

    private static double micros(Measurement job) {
        return job.time().max();
    }

    private static double gigabitsPerSecond(Measurement job) {
        return job.size() * 8 / micros(job) / 1e3;
    }
}

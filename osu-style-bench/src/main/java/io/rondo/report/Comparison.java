package io.rondo.report;

import io.rondo.report.BenchmarkRun.Point;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The {@code rondo compare} command: what became slower or faster between two runs, and what else differs. */
public final class Comparison {
    public static final Usage USAGE = new Usage(
                    "rondo compare [OPTION]... OLD NEW", """
                    Prints the new time over the old at each size, and the settings and versions that differ.
                    Exits with status 1 if a size became slower by more than the tolerance and both runs' noise,
                    failed validation, or is missing from NEW.
                    The files are what a benchmark saved with --json, or logs with tables of OSU, nccl-tests or Rondo.""", "rondo compare old.json new.json")
            .option("--tolerance PERCENT", "the slowing to put up with beyond the noise (10)")
            .option("--allow-missing", "NEW is meant to hold fewer sizes or benchmarks")
            .option("--assume NAME", "the benchmark of tables that name none, such as CSV");

    private static final String ROW = "%-10s %12s %12s %11s %7s  %s";

    private final double tolerance;
    private final List<String> lines = new ArrayList<>();
    private int compared;
    private int regressions;
    private int missing;
    private final boolean allowsMissing;

    public Comparison(ParsedOptions arguments) {
        List<String> files = arguments.operands();
        if (files.size() != 2) {
            throw new CommandException("name two files of results, the old and the new");
        }
        tolerance = arguments.decimal("tolerance", 10) / 100;
        allowsMissing = arguments.has("allow-missing");
        String assumed = arguments.text("assume").orElse("");
        List<Series> olds = Series.read(files.get(0), "old", assumed);
        List<Series> news = Series.read(files.get(1), "new", assumed);
        List<Series> unmatched = new ArrayList<>(news);
        for (Series old : olds) {
            // Single runs may differ in memory or type on purpose. Among several, that is how each finds its
            // counterpart.
            boolean single = alike(old, olds).size() == 1 && alike(old, news).size() == 1;
            Optional<Series> counterpart = alike(old, unmatched).stream()
                    .filter(other -> single || other.run.variant().equals(old.run.variant()))
                    .findFirst();
            if (counterpart.isPresent()) {
                unmatched.remove(counterpart.get());
                compare(old, counterpart.get());
            } else {
                missing += old.points.size();
                lines.add("MISSING from the new file: " + title(old));
            }
        }
        unmatched.forEach(added -> lines.add("In the new file only: " + title(added)));
        if (compared == 0) {
            boolean unnamed =
                    Stream.of(olds, news).anyMatch(all -> all.get(0).benchmark.startsWith("unnamed"));
            throw new CommandException(Figures.printable("nothing to compare: %s has %s, and %s has %s%s"
                    .formatted(
                            files.get(0),
                            summary(olds),
                            files.get(1),
                            summary(news),
                            unnamed ? "; --assume names a table's benchmark" : "")));
        }
        lines.add("Regressions: %s of %s sizes.".formatted(regressions, compared));
        if (missing > 0 && !allowsMissing) {
            lines.add("The new run lacks %d of the old one's results. Was it cut short? If not, use --allow-missing."
                    .formatted(missing));
        }
    }

    public List<String> lines() {
        return lines.stream().map(Figures::printable).map(String::stripTrailing).toList();
    }

    public boolean passes() {
        return regressions == 0 && (missing == 0 || allowsMissing);
    }

    private static List<Series> alike(Series series, List<Series> all) {
        return all.stream()
                .filter(other -> other.benchmark.equals(series.benchmark)
                        && other.run.unit().equals(series.run.unit()))
                .toList();
    }

    private static String title(Series series) {
        return series.benchmark + ", " + series.run.metric()
                + (series.run.variant().isEmpty() ? "" : "; " + series.run.variant());
    }

    private static List<String> sizesOnlyIn(Series series, Series other) {
        return series.points.keySet().stream()
                .filter(size -> !other.points.containsKey(size))
                .map(Figures::size)
                .toList();
    }

    private void compare(Series old, Series changed) {
        lines.add(title(old) + (old.run.variant().equals(changed.run.variant()) ? "" : " -> " + changed.run.variant()));
        if (old.benchmark.startsWith("unnamed")) {
            lines.add("Neither table names its benchmark, so make sure that it is the same.");
        }
        lines.add(ROW.formatted("Size", "Old", "New", "Time ratio", "Noise", ""));
        old.points.forEach((size, before) -> {
            Point after = changed.points.get(size);
            if (after != null) {
                compare(before, after, old.run.isRate());
            }
        });
        List<String> lost = sizesOnlyIn(old, changed);
        List<String> added = sizesOnlyIn(changed, old);
        missing += lost.size();
        if (!lost.isEmpty()) {
            lines.add("MISSING from the new run: " + String.join(", ", lost));
        }
        if (!added.isEmpty()) {
            lines.add("In the new run only: " + String.join(", ", added));
        }
        lines.add("");
        // Text, which leaves the ranks unknown, has no settings either.
        if (old.run.ranks() > 0 && changed.run.ranks() > 0) {
            addDifferences(old, changed);
        }
    }

    private void addDifferences(Series old, Series changed) {
        List<String> differences = Series.environments(List.of(old, changed)).entrySet().stream()
                .filter(fact -> Set.copyOf(fact.getValue()).size() > 1)
                .map(fact -> "  " + fact.getKey() + ": " + String.join(" -> ", fact.getValue()))
                .toList();
        lines.add(differences.isEmpty() ? "No recorded setting or version differs." : "What differs:");
        lines.addAll(differences);
        lines.add("");
    }

    private void compare(Point before, Point after, boolean isRate) {
        double ratio = isRate ? before.value() / after.value() : after.value() / before.value();
        double noise = new Series.Step(before, after).noise();
        boolean slower = ratio > 1 + tolerance + noise;
        List<String> remarks = new ArrayList<>();
        if (after.wrong() > 0) {
            remarks.add("VALIDATION FAILED");
        }
        if (slower || 1 / ratio > 1 + tolerance + noise) {
            remarks.add(slower ? "SLOWER" : "faster");
        }
        boolean bothKnown = !before.protocol().isEmpty() && !after.protocol().isEmpty();
        if (bothKnown && !before.protocol().equals(after.protocol())) {
            remarks.add(before.protocol() + " -> " + after.protocol());
        }
        compared++;
        regressions += slower || after.wrong() > 0 ? 1 : 0;
        lines.add(ROW.formatted(
                Figures.size(before.size()),
                Figures.value(before.value()),
                Figures.value(after.value()),
                Figures.ratio(ratio),
                String.format(Locale.ROOT, "%.0f%%", 100 * noise),
                String.join(", ", remarks)));
    }

    private static String summary(List<Series> all) {
        Series first = all.get(0);
        return "%s from %s to %s"
                .formatted(
                        first.benchmark, Figures.size(first.points.firstKey()), Figures.size(first.points.lastKey()));
    }
}

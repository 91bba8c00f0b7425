package io.rondo.report;

import io.rondo.report.BenchmarkRun.Point;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The {@code rondo compare} command: what became slower or faster between two runs, and what else differs. */
public final class Comparison {
    public static final Usage USAGE = new Usage(
                    "rondo compare [OPTION]... OLD NEW", """
                    Prints the new time over the old at each size, and the settings and versions that differ.
                    Exits with status 1 if a size became slower by more than the tolerance and both runs' noise.
                    The files are what a benchmark saved with --json, or the table that an osu_ benchmark prints.""", "rondo compare old.json new.json")
            .option("--tolerance PERCENT", "the slowing to put up with beyond the noise (10)");

    private static final String ROW = "%-10s %12s %12s %11s %7s  %s";

    private final double tolerance;
    private final List<String> lines = new ArrayList<>();
    private int compared;
    private int regressions;

    public Comparison(ParsedOptions arguments) {
        List<String> files = arguments.operands();
        if (files.size() != 2) {
            throw new CommandException("name two files of results, the old and the new");
        }
        tolerance = arguments.decimal("tolerance", 10) / 100;
        List<Series> olds = Series.read(files.get(0), "old");
        List<Series> news = Series.read(files.get(1), "new");
        String contents =
                "%s has %s, and %s has %s".formatted(files.get(0), summary(olds), files.get(1), summary(news));
        for (Series old : olds) {
            news.stream()
                    .filter(candidate -> candidate.run.benchmark().equals(old.run.benchmark()))
                    .findFirst()
                    .ifPresentOrElse(
                            counterpart -> {
                                news.remove(counterpart);
                                compare(old, counterpart);
                            },
                            () -> lines.add(old.run.benchmark() + " is in the old file only"));
        }
        if (compared == 0) {
            throw new CommandException("nothing to compare: " + Figures.printable(contents));
        }
        lines.add("Regressions: %s of %s sizes.".formatted(regressions, compared));
    }

    public List<String> lines() {
        return lines.stream().map(Figures::printable).map(String::stripTrailing).toList();
    }

    public boolean hasRegression() {
        return regressions > 0;
    }

    private void compare(Series old, Series changed) {
        lines.add(old.run.benchmark() + ", " + old.run.metric());
        lines.add(ROW.formatted("Size", "Old", "New", "Time ratio", "Noise", ""));
        old.points.forEach((size, before) -> {
            Point after = changed.points.get(size);
            if (after != null) {
                compare(before, after, old.run.isRate());
            }
        });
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
                        first.run.benchmark(),
                        Figures.size(first.points.firstKey()),
                        Figures.size(first.points.lastKey()));
    }
}

package io.rondo.versus;

import io.rondo.report.Figures;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The results of all runs, and the table of ratios that comes of them. */
final class Scores {
    /** A barrier's line may have no size. */
    private static final Pattern CSV_ROW = Pattern.compile("(?m)^(?:(\\d+),)?(\\d+\\.\\d+)");

    private record Key(Side side, Subject subject) {}

    private final Map<Key, Map<Long, List<Double>>> values = new HashMap<>();

    void add(Side side, Subject subject, String csv) {
        Map<Long, List<Double>> bySize = values.computeIfAbsent(new Key(side, subject), key -> new TreeMap<>());
        for (Matcher row = CSV_ROW.matcher(csv); row.find(); ) {
            long size = row.group(1) == null ? 0 : Long.parseLong(row.group(1));
            bySize.computeIfAbsent(size, key -> new ArrayList<>()).add(Double.parseDouble(row.group(2)));
        }
    }

    /** In Markdown. */
    String table(List<Subject> subjects) {
        StringBuilder table = new StringBuilder("""
                | Benchmark | Ranks | Memory | Size | Unit | Rondo | Open MPI | Peer | Time ratio |
                |---|--:|---|--:|---|--:|--:|---|--:|
                """);
        for (Subject subject : subjects) {
            bySize(Side.RONDO, subject).forEach((size, ours) -> table.append(row(subject, size, ours)));
        }
        return table.toString();
    }

    private String row(Subject subject, long size, List<Double> ours) {
        Optional<Side> fastest = List.of(Side.SM, Side.UCX).stream()
                .filter(peer -> bySize(peer, subject.inC()).containsKey(size))
                .min(Comparator.comparingDouble(peer -> time(subject, peerValues(peer, subject, size))));
        String comparison = fastest.map(peer -> {
                    List<Double> theirs = peerValues(peer, subject, size);
                    double ratio = time(subject, ours) / time(subject, theirs);
                    return summary(theirs) + " | " + peer + " | " + Figures.ratio(ratio);
                })
                .orElse("- | - | -");
        return "| %s | %s | %s | %s | %s | %s | %s |%n"
                .formatted(
                        subject.benchmark(),
                        subject.ranks(),
                        subject.memory(),
                        Figures.size(size),
                        subject.isRate() ? "MB/s" : "us",
                        summary(ours),
                        comparison);
    }

    private List<Double> peerValues(Side peer, Subject subject, long size) {
        return bySize(peer, subject.inC()).getOrDefault(size, List.of());
    }

    private Map<Long, List<Double>> bySize(Side side, Subject subject) {
        return values.getOrDefault(new Key(side, subject), Map.of());
    }

    private static double time(Subject subject, List<Double> results) {
        return subject.isRate() ? 1 / Figures.median(results) : Figures.median(results);
    }

    private static String summary(List<Double> results) {
        double median = Figures.median(results);
        if (results.size() == 1 || median == 0) {
            return Figures.value(median);
        }
        DoubleSummaryStatistics all =
                results.stream().mapToDouble(Double::doubleValue).summaryStatistics();
        double spread = 100 * (all.getMax() - all.getMin()) / median;
        return String.format(Locale.ROOT, "%s (%.0f%%)", Figures.value(median), spread);
    }
}

package io.rondo.versus;

import io.rondo.report.Figures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The results of all runs, and the ratios and dips that come of them. */
final class Scores {
    static final String HEADING = """
            | Benchmark | Ranks | Memory | Size | Unit | Rondo | Garbage, B | Peer's | Peer | Time ratio |
            |---|--:|---|--:|---|--:|--:|--:|---|--:|""";

    /** The time of an iteration, and the bytes of heap that rank 0 allocates in it. */
    record Result(double micros, double garbage) {}

    private final int window;
    private final Map<Turn, Map<Long, List<Result>>> results = new HashMap<>();

    /** For bandwidth benchmarks of that window. */
    Scores(int window) {
        this.window = window;
    }

    void add(Turn turn, long size, Result result) {
        results.computeIfAbsent(turn, key -> new TreeMap<>())
                .computeIfAbsent(size, key -> new ArrayList<>())
                .add(result);
    }

    /** In Markdown: for each size one against the fastest peer, and another if the hardware's limit is known. */
    List<String> rows(Subject subject) {
        List<String> rows = new ArrayList<>();
        for (long size : sizes(subject)) {
            List<Side> peers = peersAt(subject, size);
            peers.forEach(peer -> rows.add(ours(subject, size) + comparison(subject, size, peer)));
            if (peers.isEmpty()) {
                rows.add(ours(subject, size) + " - | - | - |");
            }
        }
        return rows;
    }

    boolean hasPeerThroughout(Subject subject) {
        return sizes(subject).stream().noneMatch(size -> peersAt(subject, size).isEmpty());
    }

    /** The sizes that were measured together with their doubles. */
    List<Long> doubledSizes(Subject subject) {
        List<Long> sizes = sizes(subject);
        return sizes.stream()
                .filter(size -> size > 0 && sizes.contains(2 * size))
                .toList();
    }

    /** A line for each size whose double has markedly less bandwidth, with what the peer's does there. */
    List<String> dips(Subject subject) {
        List<String> lines = new ArrayList<>();
        for (long size : doubledSizes(subject)) {
            double change = 2 * median(Side.RONDO, subject, size) / median(Side.RONDO, subject, 2 * size) - 1;
            if (change < -Figures.DIP) {
                String peer = fastest(subject, size)
                        .flatMap(before -> fastest(subject, 2 * size)
                                .map(after -> 2 * median(before, subject, size) / median(after, subject, 2 * size) - 1))
                        .map(theirs -> (theirs < 0 ? ", as does the peer's: " : ", and the peer's does not: ")
                                + percent(theirs))
                        .orElse("");
                lines.add("- %s: from %s to %s bandwidth falls, %s%s"
                        .formatted(subject, Figures.size(size), Figures.size(2 * size), percent(change), peer));
            }
        }
        return lines;
    }

    private String ours(Subject subject, long size) {
        List<Double> garbage =
                at(Side.RONDO, subject, size).stream().map(Result::garbage).toList();
        return "| %s | %s | %s | %s | %s | %s | %s |"
                .formatted(
                        subject.benchmark(),
                        subject.ranks(),
                        subject.memory(),
                        Figures.size(size),
                        subject.isRate() ? "MB/s" : "us",
                        summary(Side.RONDO, subject, size),
                        Math.round(Figures.median(garbage)));
    }

    /** Each run is set against the peer's of the same moment, which cancels what the machine does to both. */
    private String comparison(Subject subject, long size, Side peer) {
        List<Double> ours = micros(Side.RONDO, subject, size);
        List<Double> theirs = micros(peer, subject, size);
        List<Double> ratios = IntStream.range(0, theirs.size())
                .mapToObj(run -> ours.get(run) / theirs.get(run))
                .toList();
        return " %s | %s | %s |".formatted(summary(peer, subject, size), peer, Figures.ratio(Figures.median(ratios)));
    }

    private String summary(Side side, Subject subject, long size) {
        double bytes = (double) size * window * (subject.benchmark().equals("osu_bibw") ? 2 : 1);
        List<Double> values = micros(side, subject, size).stream()
                .map(micros -> subject.isRate() ? bytes / micros : micros)
                .toList();
        double median = Figures.median(values);
        if (values.size() == 1 || median == 0) {
            return Figures.value(median);
        }
        double spread = 100 * (Collections.max(values) - Collections.min(values)) / median;
        return String.format(Locale.ROOT, "%s (%.0f%%)", Figures.value(median), spread);
    }

    private List<Side> peersAt(Subject subject, long size) {
        return Stream.concat(fastest(subject, size).stream(), Stream.of(Side.BARE))
                .filter(peer -> !at(peer, subject, size).isEmpty())
                .toList();
    }

    private Optional<Side> fastest(Subject subject, long size) {
        return Stream.of(Side.SM, Side.UCX, Side.HAND)
                .filter(peer -> !at(peer, subject, size).isEmpty())
                .min(Comparator.comparingDouble(peer -> median(peer, subject, size)));
    }

    private double median(Side side, Subject subject, long size) {
        return Figures.median(micros(side, subject, size));
    }

    private List<Double> micros(Side side, Subject subject, long size) {
        return at(side, subject, size).stream().map(Result::micros).toList();
    }

    private List<Result> at(Side side, Subject subject, long size) {
        return results.getOrDefault(side.against(subject), Map.of()).getOrDefault(size, List.of());
    }

    private List<Long> sizes(Subject subject) {
        return List.copyOf(
                results.getOrDefault(Side.RONDO.against(subject), Map.of()).keySet());
    }

    private static String percent(double change) {
        return String.format(Locale.ROOT, "%+.0f%%", 100 * change);
    }
}

package io.rondo.versus;

import io.rondo.report.Figures;
import io.rondo.versus.Sample.Cores;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Sets Rondo's samples against the peers' of the same size and distance of cores, and shows them in Markdown. */
final class RatioTable {
    static final String DETAILS_HEADING = """
            | Benchmark | Ranks | Memory | Cores | Size | Unit | Rondo | Garbage, B | Peer's | Peer | Turns | Time ratio |
            |---|--:|---|---|--:|---|--:|--:|--:|---|--:|--:|""";

    private final int window;
    private final int fewestTurns;
    private final SortedSet<Long> sizes = new TreeSet<>();
    private final Map<String, Map<Long, String>> summary = new LinkedHashMap<>();
    private final List<String> dips = new ArrayList<>();

    /** A median needs three samples to outvote a disturbance, unless so few turns were asked for. */
    RatioTable(int window, int turns) {
        this.window = window;
        this.fewestTurns = turns >= 9 ? 3 : 1;
    }

    /** Takes in the samples of one case, and returns its rows of details. */
    List<String> add(BenchmarkCase test, List<Sample> rondo, Map<String, List<Sample>> peers) {
        List<Long> measured =
                rondo.stream().map(Sample::size).distinct().sorted().toList();
        sizes.addAll(measured);
        List<String> rows = new ArrayList<>();
        for (Cores cores : List.of(Cores.NEAR, Cores.FAR, Cores.ANY)) {
            Map<Long, Cell> cells = new LinkedHashMap<>();
            for (long size : measured) {
                Turns ours = select("Rondo", rondo, size, cores);
                if (ours.samples.size() < fewestTurns) {
                    continue;
                }
                List<Turns> theirs = peers.entrySet().stream()
                        .map(peer -> select(peer.getKey(), peer.getValue(), size, cores))
                        .filter(peer -> peer.samples.size() >= fewestTurns)
                        .toList();
                Cell cell = new Cell(
                        ours, theirs.stream().filter(peer -> !peer.isLimit()).min(Comparator.comparing(Turns::micros)));
                cells.put(size, cell);
                rows.add(row(test, cores, size, cell, ""));
                theirs.stream()
                        .filter(Turns::isLimit)
                        .forEach(limit -> rows.add(
                                row(test, cores, size, new Cell(ours, Optional.of(limit)), " over the bare limit")));
            }
            cells.forEach((size, cell) -> noteDip(test, cores, size, cell, Optional.ofNullable(cells.get(2 * size))));
        }
        if (rows.isEmpty()) {
            // The cores changed their distance in too many turns. The case must not vanish from the table.
            enter(label(test, "", Cores.MOVED), 0, "-");
        }
        return rows;
    }

    /** One ratio a cell: a row for each case and distance of cores, a column for each size. */
    List<String> summary() {
        List<String> lines = new ArrayList<>();
        lines.add("| Benchmark | Ranks | Memory | Cores |"
                + sizes.stream().map(size -> " " + Figures.size(size) + " |").collect(Collectors.joining()));
        lines.add("|---|--:|---|---|" + "--:|".repeat(sizes.size()));
        summary.forEach((label, cells) -> lines.add(label
                + sizes.stream()
                        .map(size -> " " + cells.getOrDefault(size, "-") + " |")
                        .collect(Collectors.joining())));
        return lines;
    }

    /** A line for each size whose double has markedly less bandwidth; empty if no size's double was measured. */
    List<String> dips() {
        boolean doubled = sizes.stream().anyMatch(size -> size > 0 && sizes.contains(2 * size));
        return doubled && dips.isEmpty() ? List.of("No dips.") : dips;
    }

    /** Enters the cell in the summary, and returns its row of details. */
    private String row(BenchmarkCase test, Cores cores, long size, Cell cell, String suffix) {
        String ratio = cell.peer
                .map(peer -> Figures.ratio(cell.ours.micros() / peer.micros()))
                .orElse("-");
        enter(label(test, suffix, cores), size, ratio);
        if (test.isNonblockingCollective()) {
            String overlaps =
                    cell.ours.overlap() + " / " + cell.peer.map(Turns::overlap).orElse("-");
            enter(label(test, " overlap, Rondo / peer", cores), size, overlaps);
        }
        return "%s %s | %s | %s | %d | %s | %s | %d, %d | %s |"
                .formatted(
                        label(test, "", cores),
                        Figures.size(size),
                        test.isBandwidth() ? "MB/s" : "us",
                        withRange(test, cell.ours),
                        Math.round(cell.ours.median(Sample::garbage)),
                        cell.peer.map(peer -> withRange(test, peer)).orElse("-"),
                        cell.peer.map(Turns::name).orElse("-"),
                        cell.ours.samples.size(),
                        cell.peer.map(peer -> peer.samples.size()).orElse(0),
                        ratio);
    }

    private void enter(String label, long size, String text) {
        summary.computeIfAbsent(label, key -> new LinkedHashMap<>()).put(size, text);
    }

    private void noteDip(BenchmarkCase test, Cores cores, long size, Cell cell, Optional<Cell> doubled) {
        double change =
                doubled.map(next -> bandwidthChange(cell.ours, next.ours)).orElse(0.0);
        if (change < -Figures.DIP) {
            String peer = doubled.flatMap(Cell::peer)
                    .flatMap(after -> cell.peer.map(before -> bandwidthChange(before, after)))
                    .map(theirs ->
                            (theirs < 0 ? ", as does the peer's: " : ", and the peer's does not: ") + percent(theirs))
                    .orElse("");
            dips.add("- %s, %s cores: from %s to %s bandwidth falls, %s%s"
                    .formatted(test, cores.label, Figures.size(size), Figures.size(2 * size), percent(change), peer));
        }
    }

    /** In the benchmark's unit. */
    private String withRange(BenchmarkCase test, Turns turns) {
        double messages = test.benchmark().endsWith("bibw") ? 2.0 * window : window;
        List<Double> values = turns.samples.stream()
                .map(sample -> test.isBandwidth() ? messages * sample.size() / sample.micros() : sample.micros())
                .toList();
        return withRange(values);
    }

    /** The median, and the values' range as a percentage of it. */
    static String withRange(List<Double> values) {
        double median = Figures.median(values);
        if (values.size() == 1 || median == 0) {
            return Figures.value(median);
        }
        double range = 100 * (Collections.max(values) - Collections.min(values)) / median;
        return String.format(Locale.ROOT, "%s (%.0f%%)", Figures.value(median), range);
    }

    private static String label(BenchmarkCase test, String suffix, Cores cores) {
        return "| %s%s | %d | %s | %s |".formatted(test.benchmark(), suffix, test.ranks(), test.memory(), cores.label);
    }

    private static Turns select(String name, List<Sample> samples, long size, Cores cores) {
        return new Turns(
                name,
                samples.stream()
                        .filter(sample -> sample.size() == size && sample.cores() == cores)
                        .toList());
    }

    private static double bandwidthChange(Turns before, Turns atDoubleSize) {
        return 2 * before.micros() / atDoubleSize.micros() - 1;
    }

    private static String percent(double change) {
        return String.format(Locale.ROOT, "%+.0f%%", 100 * change);
    }

    private record Cell(Turns ours, Optional<Turns> peer) {}

    /** One job's samples of one size and distance. */
    private record Turns(String name, List<Sample> samples) {
        boolean isLimit() {
            return name.equals(JobCommands.BARE);
        }

        double micros() {
            return median(Sample::micros);
        }

        String overlap() {
            return Math.round(median(Sample::overlap)) + "%";
        }

        double median(ToDoubleFunction<Sample> figure) {
            return Figures.median(samples.stream().map(figure::applyAsDouble).toList());
        }
    }
}

package io.rondo.bench;

import io.rondo.bench.loop.CollectiveOperation;
import io.rondo.diagnostics.RondoVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The thirteen columns of nccl-tests: the size, then time, algbw, busbw and errors out of place and in place. */
final class NcclFormat implements ResultFormat {
    private static final int SIZE_COLUMNS = 5;
    private static final int FORM_COLUMNS = 4;
    private static final String IN_PLACE = "in-place ";

    private final BenchmarkOptions options;
    private final List<String> places;
    private final CollectiveOperation collective;
    private final List<Column> columns = new ArrayList<>();
    private final Map<Long, Measurement> apart = new HashMap<>();
    private final Map<Long, Measurement> inPlace = new HashMap<>();

    /** {@code places} says where each rank runs. */
    NcclFormat(BenchmarkOptions options, List<String> places, List<Column> extras) {
        this.options = options;
        this.places = places;
        this.collective = options.benchmark.collective();
        columns.add(new Column("size (B)", 12, Measurement::size));
        columns.add(new Column("count (elements)", 14, result -> blockBytes(result) / options.element.bytes()));
        columns.add(new Column("type", 10, result -> options.element.toString()));
        columns.add(new Column("redop", 8, result -> collective.reduces() ? "sum" : "none"));
        columns.add(new Column("root", 8, result -> -1));
        addForm("", result -> Objects.requireNonNull(apart.get(result.size())));
        addForm(IN_PLACE, result -> Objects.requireNonNull(inPlace.get(result.size())));
        columns.addAll(extras);
    }

    long totalBytes(long block) {
        return block * collective.blocks(places.size());
    }

    /** Returns the result for a whole line: its size is the larger buffer's, and its errors are those of both forms. */
    Measurement join(Measurement result, Measurement resultInPlace) {
        long size = totalBytes(result.size());
        apart.put(size, result);
        inPlace.put(size, resultInPlace);
        long wrong = result.wrong() + resultInPlace.wrong();
        return new Measurement(size, result.iterations(), result.time(), wrong, result.path(), List.of());
    }

    @Override
    public List<String> header() {
        List<String> lines = new ArrayList<>();
        lines.add("# nThread 1 nGpus 1 minBytes %s maxBytes %s warmup iters: %s iters: %s validation: %s (Rondo %s)"
                .formatted(
                        totalBytes(options.sizes.get(0)),
                        totalBytes(options.largest()),
                        options.skippedAt(0),
                        options.iterationsAt(0),
                        options.validate ? 1 : 0,
                        RondoVersion.VERSION));
        lines.addAll(List.of("#", "# Using " + options.leaders.description()));
        for (int rank = 0; rank < places.size(); rank++) {
            lines.add("#  Rank " + rank + " " + places.get(rank));
        }
        lines.add("#");
        lines.add("#" + " ".repeat(64) + "out-of-place" + " ".repeat(27) + "in-place");
        lines.add(
                headingLine(heading -> heading.replaceFirst("^" + IN_PLACE, "").replaceFirst(" ?\\(.*", "")));
        lines.add(headingLine(heading -> heading.replaceFirst("^[^(]*", "")));
        return lines;
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public Column metric() {
        return columns.get(SIZE_COLUMNS + FORM_COLUMNS - 2);
    }

    @Override
    public List<String> footer(List<Measurement> results) {
        long wrong = results.stream().mapToLong(Measurement::wrong).sum();
        double average = results.stream()
                        .mapToDouble(result -> busBandwidth(result.size(), result)
                                + busBandwidth(result.size(), Objects.requireNonNull(inPlace.get(result.size()))))
                        .sum()
                / (2 * results.size());
        return List.of(
                "# Out of bounds values : " + wrong + (wrong == 0 ? " OK" : " FAILED"),
                String.format(Locale.ROOT, "# Avg bus bandwidth    : %.4f", average),
                "#");
    }

    private void addForm(String prefix, UnaryOperator<Measurement> form) {
        columns.add(new Column(
                prefix + "time (us)", 12, line -> form.apply(line).time().mean()));
        columns.add(new Column(prefix + "algbw (GB/s)", 9, line -> bandwidth(line.size(), form.apply(line))));
        columns.add(new Column(prefix + "busbw (GB/s)", 9, line -> busBandwidth(line.size(), form.apply(line))));
        columns.add(new Column(
                prefix + "#wrong",
                7,
                line -> options.validate ? form.apply(line).wrong() : "N/A"));
    }

    private long blockBytes(Measurement line) {
        return line.size() / collective.blocks(places.size());
    }

    private static double bandwidth(long bytes, Measurement result) {
        return bytes / result.time().mean() / 1e3;
    }

    /** The rate on each rank's link if the operation sent no more than it must. */
    private double busBandwidth(long bytes, Measurement result) {
        double foreign = (places.size() - 1.0) / places.size();
        double factor = switch (collective) {
            case RING -> 1;
            case ALLREDUCE -> 2 * foreign;
            default -> foreign;
        };
        return factor * bandwidth(bytes, result);
    }

    private String headingLine(UnaryOperator<String> part) {
        String line = columns.stream()
                .map(column -> column.pad(part.apply(column.heading())))
                .collect(Collectors.joining());
        return "#" + line.substring(1).stripTrailing();
    }
}

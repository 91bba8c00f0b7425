package io.rondo.bench;

import io.rondo.bench.loop.CollectiveOperation;
import io.rondo.diagnostics.RondoVersion;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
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
    private final IdentityHashMap<Measurement, Row> rows = new IdentityHashMap<>();
    private final String command;
    private final ToDoubleFunction<Timing> shownTime;

    private record Row(BenchmarkOptions options, Measurement apart, Measurement inPlace) {}

    /** {@code options} are those of the first rows, and {@code places} says where each rank runs. */
    NcclFormat(
            String command,
            BenchmarkOptions options,
            List<String> places,
            ToDoubleFunction<Timing> shownTime,
            List<Column> extras) {
        this.command = command;
        this.options = options;
        this.places = places;
        this.shownTime = shownTime;
        this.collective = options.benchmark.collective();
        columns.add(new Column("size (B)", 12, Measurement::size));
        add("count (elements)", 14, row -> row.apart.size() / row.options.element.bytes());
        add("type", 10, row -> row.options.element.toString());
        add("redop", 8, row -> collective.reduces() ? row.options.operator.toString() : "none");
        add("root", 8, row -> collective.isRooted() ? row.options.root : -1);
        addForm("", Row::apart);
        addForm(IN_PLACE, Row::inPlace);
        columns.addAll(extras);
    }

    /** Returns the result for a whole line: its size is the larger buffer's, and its errors are those of both forms. */
    Measurement join(BenchmarkOptions measured, Measurement apart, Measurement inPlace) {
        Measurement line = new Measurement(
                totalBytes(apart.size()),
                apart.iterations(),
                apart.time(),
                apart.wrong() + inPlace.wrong(),
                apart.path(),
                List.of());
        rows.put(line, new Row(measured, apart, inPlace));
        return line;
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
        lines.addAll(
                List.of("# Collective test starting: " + command, "#", "# Using " + options.leaders.description()));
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
        double average = rows.values().stream()
                        .mapToDouble(row -> busBandwidth(row.apart) + busBandwidth(row.inPlace))
                        .sum()
                / (2 * rows.size());
        return List.of(
                "# Out of bounds values : " + wrong + (wrong == 0 ? " OK" : " FAILED"),
                String.format(Locale.ROOT, "# Avg bus bandwidth    : %.4f", average),
                "#");
    }

    private void add(String heading, int width, Function<Row, Object> cell) {
        columns.add(new Column(heading, width, line -> cell.apply(Objects.requireNonNull(rows.get(line)))));
    }

    private void addForm(String prefix, Function<Row, Measurement> form) {
        add(
                prefix + "time (us)",
                12,
                row -> shownTime.applyAsDouble(form.apply(row).time()));
        add(prefix + "algbw (GB/s)", 9, row -> bandwidth(form.apply(row)));
        add(prefix + "busbw (GB/s)", 9, row -> busBandwidth(form.apply(row)));
        add(prefix + "#wrong", 7, row -> options.validate ? form.apply(row).wrong() : "N/A");
    }

    private long totalBytes(long block) {
        return block * collective.blocks(places.size());
    }

    private double bandwidth(Measurement result) {
        return totalBytes(result.size()) / shownTime.applyAsDouble(result.time()) / 1e3;
    }

    /** The rate on each rank's link if the operation sent no more than it must. */
    private double busBandwidth(Measurement result) {
        double foreign = (places.size() - 1.0) / places.size();
        double factor = switch (collective) {
            case RING, BCAST, REDUCE -> 1;
            case ALLREDUCE -> 2 * foreign;
            default -> foreign;
        };
        return factor * bandwidth(result);
    }

    private String headingLine(UnaryOperator<String> part) {
        String line = columns.stream()
                .map(column -> column.pad(part.apply(column.heading())))
                .collect(Collectors.joining());
        return "#" + line.substring(1).stripTrailing();
    }
}

package io.rondo.bench;

import io.rondo.report.BenchmarkRun;
import io.rondo.report.ResultFile;
import io.rondo.report.TextFile;
import io.rondo.usage.ParsedOptions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Prints results on rank 0 as they come, as a table or as CSV, and saves them as JSON. Every rank makes every call. */
final class ResultPrinter {
    private static final int CSV_DECIMALS = 4;

    private final String command;
    private final Harness harness;
    private final BenchmarkOptions options;
    private final ResultFormat format;
    private final boolean csv;
    private final Optional<String> json;
    private final boolean prints;
    private final List<Measurement> results = new ArrayList<>();

    ResultPrinter(
            String command, ParsedOptions arguments, Harness harness, BenchmarkOptions options, ResultFormat format) {
        this.command = command;
        this.harness = harness;
        this.options = options;
        this.format = format;
        this.csv = arguments.has("csv");
        this.json = arguments.text("json");
        this.prints = harness.control().rank() == 0;
        // A mistyped path should not cost the whole run.
        json.ifPresent(file -> harness.control().onRankZero(() -> TextFile.checkWritable(file)));
    }

    void warn(String message) {
        if (prints) {
            System.err.println(command + ": " + message);
        }
    }

    /** Prints the header, unless results stand under it already. */
    void begin() {
        if (results.isEmpty()) {
            print(csv ? List.of(csvLine(ResultPrinter::name)) : format.header());
        }
    }

    void add(Measurement result) {
        results.add(result);
        print(List.of(csv ? csvLine(column -> column.text(result, CSV_DECIMALS)) : format.row(result)));
    }

    /** Returns the number of wrong elements. */
    long end() {
        print(csv ? List.of() : format.footer(results));
        json.ifPresent(file -> {
            BenchmarkRun run = asRun();
            harness.control().onRankZero(() -> TextFile.write(file, ResultFile.toJson(run)));
        });
        return results.stream().mapToLong(Measurement::wrong).sum();
    }

    private BenchmarkRun asRun() {
        return new BenchmarkRun(
                command,
                options.memoryName(),
                harness.control().size(),
                name(format.metric()),
                RunEnvironment.of(harness, options),
                results.stream().map(this::asPoint).toList());
    }

    private BenchmarkRun.Point asPoint(Measurement result) {
        Map<String, Object> cells = new LinkedHashMap<>();
        format.columns()
                .forEach(column -> cells.put(name(column), column.value().apply(result)));
        double value = (Double) format.metric().value().apply(result);
        return new BenchmarkRun.Point(
                result.size(), value, result.time().noise(), result.path(), result.wrong(), cells);
    }

    private String csvLine(Function<Column, String> cell) {
        return format.columns().stream().map(cell).collect(Collectors.joining(","));
    }

    private static String name(Column column) {
        return column.heading().replaceFirst("^# ", "");
    }

    private void print(List<String> lines) {
        if (prints) {
            lines.forEach(System.out::println);
        }
    }
}

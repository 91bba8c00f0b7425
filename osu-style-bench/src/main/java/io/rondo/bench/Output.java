package io.rondo.bench;

import io.rondo.report.Run;
import io.rondo.report.RunFile;
import io.rondo.report.TextFile;
import io.rondo.usage.Arguments;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Prints results on rank 0 as they come, as a table or as CSV, and saves them as JSON. Every rank makes every call. */
final class Output {
    private static final int CSV_DECIMALS = 4;

    private final String command;
    private final Harness harness;
    private final Plan plan;
    private final Layout layout;
    private final boolean csv;
    private final Optional<String> json;
    private final boolean speaks;
    private final List<Measurement> results = new ArrayList<>();

    Output(String command, Arguments arguments, Harness harness, Plan plan, Layout layout) {
        this.command = command;
        this.harness = harness;
        this.plan = plan;
        this.layout = layout;
        this.csv = arguments.has("csv");
        this.json = arguments.text("json");
        this.speaks = harness.team().rank() == 0;
        // A mistyped path should not cost the whole run.
        json.ifPresent(file -> harness.team().onRankZero(() -> TextFile.checkWritable(file)));
    }

    void warn(String message) {
        if (speaks) {
            System.err.println(command + ": " + message);
        }
    }

    void begin() {
        print(csv ? List.of(csvLine(Output::name)) : layout.header());
    }

    void add(Measurement result) {
        results.add(result);
        print(List.of(csv ? csvLine(column -> column.text(result, CSV_DECIMALS)) : layout.row(result)));
    }

    /** Returns the number of wrong elements. */
    long end() {
        print(csv ? List.of() : layout.footer(results));
        json.ifPresent(file -> {
            Run run = asRun();
            harness.team().onRankZero(() -> TextFile.write(file, RunFile.toJson(run)));
        });
        return results.stream().mapToLong(Measurement::wrong).sum();
    }

    private Run asRun() {
        return new Run(
                command,
                plan.memoryName(),
                harness.team().size(),
                name(layout.metric()),
                Environment.of(harness, plan),
                results.stream().map(this::asPoint).toList());
    }

    private Run.Point asPoint(Measurement result) {
        Map<String, Object> cells = new LinkedHashMap<>();
        layout.columns()
                .forEach(column -> cells.put(name(column), column.value().apply(result)));
        double value = (Double) layout.metric().value().apply(result);
        return new Run.Point(result.size(), value, result.time().noise(), result.path(), result.wrong(), cells);
    }

    private String csvLine(Function<Column, String> cell) {
        return layout.columns().stream().map(cell).collect(Collectors.joining(","));
    }

    private static String name(Column column) {
        return column.heading().replaceFirst("^# ", "");
    }

    private void print(List<String> lines) {
        if (speaks) {
            lines.forEach(System.out::println);
        }
    }
}

package io.rondo.report;

import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The {@code rondo report} command. */
public final class Report {
    public static final Usage USAGE = new Usage(
                    "rondo report [OPTION]... FILE...", """
                    Plots runs over each other, a plot for each benchmark, on one self-contained HTML page.
                    A FILE is what a benchmark saved with --json, or a log with tables of OSU, nccl-tests or Rondo.""", "rondo report rondo.json openmpi.txt -o report.html")
            .option("-o, --output FILE", "the page (report.html); a name that ends in .svg gets the plot alone")
            .option("--label NAME", "what to call a FILE in place of its name; repeat it for the next")
            .option("--assume NAME", "the benchmark of tables that name none, such as CSV")
            .option("--benchmark NAME", "leave out the other benchmarks");

    private Report() {}

    /** Returns the name of the file written. */
    public static String write(ParsedOptions arguments) {
        String output = arguments.text("output").orElse("report.html");
        Collection<List<Series>> benchmarks = read(arguments);
        if (arguments.operands().stream().anyMatch(input -> TextFile.isSame(input, output))) {
            throw new CommandException(output + " is one of the inputs, and would be overwritten");
        }
        boolean image = output.toLowerCase(Locale.ROOT).endsWith(".svg");
        TextFile.write(output, (image ? onlyPlot(benchmarks) : HtmlReport.of(benchmarks)).toString());
        return output;
    }

    private static Collection<List<Series>> read(ParsedOptions arguments) {
        List<String> files = arguments.operands();
        List<String> labels = arguments.all("label");
        if (files.isEmpty() || labels.size() > files.size()) {
            throw new CommandException(
                    files.isEmpty() ? "name at least one file of results" : "more labels than files");
        }
        boolean namesDiffer =
                files.stream().map(file -> new File(file).getName()).distinct().count() == files.size();
        Map<String, List<Series>> benchmarks = new LinkedHashMap<>();
        for (int i = 0; i < files.size(); i++) {
            String file = files.get(i);
            String name = namesDiffer ? new File(file).getName() : file;
            for (Series series : Series.read(
                    file,
                    i < labels.size() ? labels.get(i) : name,
                    arguments.text("assume").orElse(""))) {
                List<Series> alike = benchmarks.computeIfAbsent(series.benchmark, key -> new ArrayList<>());
                if (!alike.isEmpty() && !alike.get(0).run.unit().equals(series.run.unit())) {
                    throw new CommandException(Figures.printable("%s is in %s in %s, and in %s in %s"
                            .formatted(
                                    series.benchmark,
                                    alike.get(0).run.unit(),
                                    alike.get(0).label,
                                    series.run.unit(),
                                    series.label)));
                }
                alike.add(series);
            }
        }
        arguments
                .text("benchmark")
                .ifPresent(wanted -> benchmarks
                        .keySet()
                        .retainAll(List.of(
                                ParsedOptions.asChoice("benchmark", wanted, List.copyOf(benchmarks.keySet())))));
        return benchmarks.values();
    }

    private static Markup onlyPlot(Collection<List<Series>> benchmarks) {
        if (benchmarks.size() > 1) {
            throw new CommandException("an SVG file holds one plot; choose it with --benchmark");
        }
        List<Series> only = benchmarks.iterator().next();
        if (!SvgPlot.isPossible(only)) {
            throw new CommandException("a plot needs results at two sizes or more");
        }
        return SvgPlot.of(only);
    }
}

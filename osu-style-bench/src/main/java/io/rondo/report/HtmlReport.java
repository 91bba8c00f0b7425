package io.rondo.report;

import io.rondo.report.BenchmarkRun.Point;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** One HTML page with no scripts and no links: for each benchmark a plot, what stands out, and the figures. */
final class HtmlReport {
    private static final String HEAD = """
            <!DOCTYPE html>
            <html lang="en">
            <head>
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>Rondo benchmark report</title>
            <style>
            body { font: 15px/1.5 system-ui, sans-serif; color: #222; max-width: 860px;
                   margin: 2em auto; padding: 0 1em; }
            section { border-top: 1px solid #ccc; margin-top: 1.5em; }
            svg { max-width: 100%%; height: auto; }
            details { margin: .5em 0; overflow-x: auto; }
            summary { cursor: pointer; }
            table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; margin: .5em 0; }
            th, td { padding: .15em .8em; border-bottom: 1px solid #e4e4e4; text-align: left; }
            .figures th, .figures td { text-align: right; }
            .differs { background: #fff3cd; }
            .noise { color: #777; }
            </style>
            </head>
            <body>
            <h1>Rondo benchmark report</h1>
            <p>A dashed line marks a change of protocol or algorithm. A ring marks the bottom of a dip, where
            throughput has fallen by more than 15%%. A dotted grey ring marks one that the run's noise can explain.</p>""";

    private final Markup html = new Markup().add(HEAD);

    private HtmlReport() {}

    static Markup of(Collection<List<Series>> benchmarks) {
        HtmlReport page = new HtmlReport();
        benchmarks.forEach(page::addSection);
        return page.html.add("</body>\n</html>");
    }

    private void addSection(List<Series> all) {
        html.add("<section>\n<h2>%s</h2>", all.get(0).benchmark);
        if (SvgPlot.isPossible(all)) {
            html.include(SvgPlot.of(all));
        }
        html.add("<ul>");
        all.forEach(this::addFindings);
        html.add("</ul>");
        addFigures(all);
        addEnvironments(all);
        html.add("</section>");
    }

    private void addFindings(Series series) {
        for (Point point : series.points.values()) {
            if (point.wrong() > 0) {
                html.add("<li><b>%s: validation failed</b> at %s.</li>", series.label, Figures.size(point.size()));
            }
        }
        for (Series.Dip dip : series.dips()) {
            String where = dip.first().equals(dip.bottom())
                    ? "at " + Figures.size(dip.bottom().size())
                    : "from " + Figures.size(dip.first().size()) + " to "
                            + Figures.size(dip.bottom().size());
            String cause = series.switches().stream()
                    .filter(step -> step.to().size() > dip.peak().size()
                            && step.to().size() <= dip.bottom().size())
                    .map(step -> step.from().protocol() + " gives way to "
                            + step.to().protocol())
                    .reduce((earlier, later) -> earlier + " and " + later)
                    .map(text -> ", where " + text)
                    .orElse("");
            html.add(
                    dip.isWithinNoise()
                            ? "<li class=\"noise\">%s: a fall %s that noise can explain, %.0f%% below the throughput at %s%s.</li>"
                            : "<li><b>%s: dip %s.</b> Throughput is %.0f%% below that at %s%s.</li>",
                    series.label,
                    where,
                    100 * dip.depth(),
                    Figures.size(dip.peak().size()),
                    cause);
        }
    }

    private void addFigures(List<Series> all) {
        Set<Long> sizes = new TreeSet<>();
        all.forEach(series -> sizes.addAll(series.points.keySet()));
        beginTable(all.get(0).run.metric(), "figures", !SvgPlot.isPossible(all), "Size", all);
        for (long size : sizes) {
            List<String> cells = new ArrayList<>();
            for (Series series : all) {
                Point point = series.points.get(size);
                String protocol = point == null || point.protocol().isEmpty() ? "" : "(" + point.protocol() + ") ";
                cells.add(point == null ? "-" : protocol + Figures.value(point.value()));
            }
            addRow("", Figures.size(size), cells);
        }
        html.add("</table></details>");
    }

    private void addEnvironments(List<Series> all) {
        beginTable(all.size() > 1 ? "Environment, with differences marked" : "Environment", "", false, "", all);
        Series.environments(all)
                .forEach((name, values) -> addRow(Set.copyOf(values).size() > 1 ? "differs" : "", name, values));
        html.add("</table></details>");
    }

    private void beginTable(String summary, String style, boolean open, String corner, List<Series> all) {
        html.add("<details%s><summary>%s</summary>", open ? " open" : "", summary);
        html.add("<table class=\"%s\"><tr><th>%s</th>", style, corner);
        all.forEach(series -> html.add("<th>%s</th>", series.label));
        html.add("</tr>");
    }

    private void addRow(String style, String heading, List<String> cells) {
        html.add("<tr class=\"%s\"><th>%s</th>", style, heading);
        cells.forEach(cell -> html.add("<td>%s</td>", cell));
        html.add("</tr>");
    }
}

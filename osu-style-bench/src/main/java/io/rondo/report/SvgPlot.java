package io.rondo.report;

import io.rondo.report.BenchmarkRun.Point;
import java.math.BigDecimal;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Runs of one benchmark on logarithmic axes, as an SVG image that needs nothing outside itself. */
final class SvgPlot {
    /** Okabe and Ito's colours, which stay apart for colour-blind readers. */
    private static final List<String> COLOURS =
            List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");

    private static final int WIDTH = 820;
    private static final int LEFT = 72;
    private static final int RIGHT = WIDTH - 28;
    private static final int TOP = 44;
    private static final int BOTTOM = 380;
    private static final int LEGEND_TOP = BOTTOM + 62;
    private static final int LINE = 19;
    private static final int MOST_TICKS = 12;

    private final List<Series> all;
    private final Markup svg = new Markup();
    private final Axis sizes;
    private final Axis values;

    /** Maps values from {@code low} to {@code high} onto pixels from {@code start} to {@code end}. */
    private record Axis(double low, double high, int start, int end) {
        double at(double value) {
            return start + (end - start) * Math.log(value / low) / Math.log(high / low);
        }

        boolean covers(double value) {
            return low <= value && value <= high;
        }
    }

    private SvgPlot(List<Series> all) {
        this.all = all;
        this.sizes = axis(Point::size, LEFT, RIGHT);
        this.values = axis(Point::value, BOTTOM, TOP);
    }

    static boolean isPossible(List<Series> all) {
        return all.stream().anyMatch(series -> series.positive().size() > 1);
    }

    static Markup of(List<Series> all) {
        return new SvgPlot(all).draw();
    }

    private Axis axis(ToDoubleFunction<Point> coordinate, int start, int end) {
        DoubleSummaryStatistics range = all.stream()
                .flatMap(series -> series.positive().stream())
                .mapToDouble(coordinate)
                .summaryStatistics();
        return new Axis(range.getMin() / 1.6, range.getMax() * 1.6, start, end);
    }

    private Markup draw() {
        BenchmarkRun first = all.get(0).run;
        int height = LEGEND_TOP + LINE * all.size();
        svg.add(
                "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %1$d %2$d\" width=\"%1$d\" height=\"%2$d\""
                        + " font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\" role=\"img\">",
                WIDTH, height);
        svg.add("<title>%s: %s by message size</title>", first.benchmark(), first.metric());
        svg.add("<rect width=\"%d\" height=\"%d\" fill=\"#fff\"/>", WIDTH, height);
        svg.add(
                "<text x=\"%d\" y=\"26\" font-size=\"15\"><tspan font-weight=\"bold\">%s</tspan>"
                        + " %s, %s is better</text>",
                LEFT, first.benchmark(), first.metric(), first.isRate() ? "higher" : "lower");
        drawSizeTicks();
        drawValueTicks();
        for (int i = 0; i < all.size(); i++) {
            drawSeries(i);
        }
        return svg.add("</svg>");
    }

    private void drawSizeTicks() {
        int doublings = (int) Math.ceil(Math.log(sizes.high / sizes.low) / Math.log(2) / MOST_TICKS);
        for (int power = 0; power < Long.SIZE - 1; power += doublings) {
            long size = 1L << power;
            if (sizes.covers((double) size)) {
                double x = sizes.at((double) size);
                svg.add("<path d=\"M%.1f %dV%d\" stroke=\"#e4e4e4\"/>", x, TOP, BOTTOM);
                label(x, BOTTOM + 18, "middle", Figures.size(size));
            }
        }
        label((LEFT + RIGHT) / 2.0, BOTTOM + 38, "middle", "Message size");
    }

    private void drawValueTicks() {
        List<Integer> digits = values.high / values.low > 2000 ? List.of(1) : List.of(1, 2, 5);
        for (int power = (int) Math.floor(Math.log10(values.low)); power <= Math.log10(values.high); power++) {
            for (int digit : digits) {
                BigDecimal value = BigDecimal.valueOf(digit).scaleByPowerOfTen(power);
                if (values.covers(value.doubleValue())) {
                    double y = values.at(value.doubleValue());
                    svg.add("<path d=\"M%d %.1fH%d\" stroke=\"#e4e4e4\"/>", LEFT, y, RIGHT);
                    label(LEFT - 8, y + 4, "end", String.format(Locale.ROOT, "%,." + Math.max(0, -power) + "f", value));
                }
            }
        }
        svg.add("<path d=\"M%d %dV%dH%d\" stroke=\"#888\" fill=\"none\"/>", LEFT, TOP, BOTTOM, RIGHT);
    }

    private void drawSeries(int index) {
        Series series = all.get(index);
        String colour = COLOURS.get(index % COLOURS.size());
        String dashes = index < COLOURS.size() ? "none" : "6 3";
        String path = series.positive().stream()
                .map(point -> String.format(Locale.ROOT, "%.1f,%.1f", x(point), y(point)))
                .collect(Collectors.joining(" "));
        int legend = LEGEND_TOP + LINE * index;
        svg.add("<g fill=\"%s\">", colour);
        svg.add("<g fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-dasharray=\"%s\">", colour, dashes);
        svg.add("<polyline points=\"%s\"/><path d=\"M%d %dh24\"/></g>", path, LEFT, legend - 4);
        svg.add("<text x=\"%d\" y=\"%d\" fill=\"#222\">%s</text>", LEFT + 32, legend, series.label);
        for (Point point : series.positive()) {
            svg.add(
                    "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>%s, %s: %s %s</title></circle>",
                    x(point),
                    y(point),
                    series.label,
                    Figures.size(point.size()),
                    Figures.value(point.value()),
                    point.protocol());
        }
        series.switches().forEach(step -> markSwitch(step, colour, index));
        series.dips().forEach(step -> markDip(series, step, colour, index));
        svg.add("</g>");
    }

    /** A line between the two sizes, with the new protocol written along it on the side away from the curves. */
    private void markSwitch(Series.Step step, String colour, int index) {
        double x = (x(step.from()) + x(step.to())) / 2;
        DoubleSummaryStatistics curves = all.stream()
                .flatMap(series -> series.positive().stream())
                .filter(point -> point.size() == step.to().size())
                .mapToDouble(this::y)
                .summaryStatistics();
        boolean below = BOTTOM - curves.getMax() > curves.getMin() - TOP;
        svg.add("<path d=\"M%.1f %dV%d\" stroke=\"%s\" stroke-dasharray=\"3 4\"/>", x, TOP, BOTTOM, colour);
        svg.add(
                "<text transform=\"translate(%.1f %d) rotate(-90)\" text-anchor=\"%s\" font-size=\"11\">%s</text>",
                x + 12 * (index + 1),
                below ? BOTTOM - 6 : TOP + 4,
                below ? "start" : "end",
                step.to().protocol());
    }

    /** The label keeps clear of those that earlier series have at the same size. */
    private void markDip(Series series, Series.Step dip, String colour, int index) {
        Point point = dip.to();
        long earlier = all.subList(0, index).stream()
                .filter(other ->
                        other.dips().stream().anyMatch(step -> step.to().size() == point.size()))
                .count();
        double offset = series.run.isRate() ? 24 + 13.0 * earlier : -14 - 13.0 * earlier;
        svg.add(
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"9\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\"/>",
                x(point), y(point), colour);
        label(x(point), y(point) + offset, "middle", "dip " + Math.round(100 * series.fall(dip)) + "%");
    }

    private void label(double x, double y, String anchor, String text) {
        svg.add("<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>", x, y, anchor, text);
    }

    private double x(Point point) {
        return sizes.at((double) point.size());
    }

    private double y(Point point) {
        return values.at(point.value());
    }
}

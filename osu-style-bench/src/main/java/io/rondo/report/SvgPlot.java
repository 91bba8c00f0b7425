package io.rondo.report;

import io.rondo.report.BenchmarkRun.Point;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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

    /** The room for a label in the plot, which is generous for its font of 11 pixels. */
    private static final int LABEL_HEIGHT = 13;

    private static final int LETTER_WIDTH = 7;

    private final List<Series> all;
    private final Markup svg = new Markup();
    private final Axis sizes;
    private final Axis values;

    /** Where points and labels are already. */
    private final List<Box> taken = new ArrayList<>();

    private record Box(double left, double top, double width, double height) {
        boolean overlaps(Box other) {
            return left < other.left + other.width
                    && other.left < left + width
                    && top < other.top + other.height
                    && other.top < top + height;
        }
    }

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
                LEFT, all.get(0).benchmark, first.metric(), first.isRate() ? "higher" : "lower");
        drawSizeTicks();
        drawValueTicks();
        for (int i = 0; i < all.size(); i++) {
            drawSeries(i);
        }
        // Dips first: where room is short, their labels matter more.
        for (int i = 0; i < all.size(); i++) {
            for (Series.Dip dip : all.get(i).dips()) {
                markDip(dip, first.isRate(), colour(i));
            }
        }
        for (int i = 0; i < all.size(); i++) {
            for (Series.Step step : all.get(i).switches()) {
                markSwitch(step, colour(i));
            }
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
        String colour = colour(index);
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
            taken.add(new Box(x(point) - 3, y(point) - 3, 6, 6));
            svg.add(
                    "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>%s, %s: %s %s</title></circle>",
                    x(point),
                    y(point),
                    series.label,
                    Figures.size(point.size()),
                    Figures.value(point.value()),
                    point.protocol());
        }

        svg.add("</g>");
    }

    /** A line between the two sizes, with the new protocol written along it. Without room, the line's tooltip has it. */
    private void markSwitch(Series.Step step, String colour) {
        double x = (x(step.from()) + x(step.to())) / 2;
        String protocol = step.to().protocol();
        svg.add(
                "<path d=\"M%.1f %dV%d\" stroke=\"%s\" stroke-dasharray=\"3 4\"><title>%s</title></path>",
                x, TOP, BOTTOM, colour, protocol);
        double length = (double) LETTER_WIDTH * protocol.length();
        // The end of the line that is farther from the curve comes first.
        double preferred = y(step.to()) < (TOP + BOTTOM) / 2.0 ? BOTTOM - 4 - length : TOP;
        double other = preferred == TOP ? BOTTOM - 4 - length : TOP;
        claim(Stream.of(0, 1, 2)
                        .flatMap(column -> Stream.of(preferred, other)
                                .map(top -> new Box(x + 2 + LABEL_HEIGHT * column, top, LABEL_HEIGHT, length))))
                .ifPresent(box -> svg.add(
                        "<text transform=\"translate(%.1f %.1f) rotate(-90)\" text-anchor=\"%s\" font-size=\"11\" fill=\"%s\">%s</text>",
                        box.left + 10,
                        box.top == TOP ? box.top : box.top + length,
                        box.top == TOP ? "end" : "start",
                        colour,
                        protocol));
    }

    /** A ring, and for a real dip its depth on the side to which the curve bends. */
    private void markDip(Series.Dip dip, boolean isRate, String colour) {
        double x = x(dip.bottom());
        double y = y(dip.bottom());
        svg.add(
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"9\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\" stroke-dasharray=\"%s\"/>",
                x, y, dip.isWithinNoise() ? "#999" : colour, dip.isWithinNoise() ? "2 2" : "none");
        if (dip.isWithinNoise()) {
            return;
        }
        String text = "dip " + Math.round(100 * dip.depth()) + "%";
        double width = (double) LETTER_WIDTH * text.length();
        double left = Math.min(x - width / 2, WIDTH - width);
        claim(Stream.of(1, 2, 3, 4, -1, -2, -3)
                        .map(row -> y
                                - LABEL_HEIGHT / 2.0
                                + (isRate ? 1 : -1) * (LABEL_HEIGHT * row + 5 * Integer.signum(row)))
                        .map(top -> new Box(left, top, width, LABEL_HEIGHT)))
                .ifPresent(box -> svg.add(
                        "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\" font-size=\"11\" fill=\"%s\">%s</text>",
                        box.left + width / 2, box.top + 10, colour, text));
    }

    /** Takes the first of the places that is free and within the plot. */
    private Optional<Box> claim(Stream<Box> places) {
        Optional<Box> free = places.filter(box -> box.top >= TOP - LABEL_HEIGHT
                        && box.top + box.height <= BOTTOM
                        && box.left + box.width <= WIDTH)
                .filter(box -> taken.stream().noneMatch(box::overlaps))
                .findFirst();
        free.ifPresent(taken::add);
        return free;
    }

    private static String colour(int index) {
        return COLOURS.get(index % COLOURS.size());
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

package io.rondo.bench;

import java.util.Locale;
import java.util.function.Function;

/** A column of output. Its values are doubles, whole numbers or text. A negative width aligns it on the left. */
record Column(String heading, int width, Function<Measurement, Object> value) {
    String paddedHeading() {
        return pad(heading);
    }

    String padded(Measurement measurement) {
        return pad(text(measurement, 2));
    }

    String text(Measurement measurement, int decimals) {
        Object cell = value.apply(measurement);
        return cell instanceof Double ? String.format(Locale.ROOT, "%." + decimals + "f", cell) : cell.toString();
    }

    String pad(String text) {
        // Scripts split at spaces, so a value that fills its column still gets one.
        String padding = " ".repeat(Math.max(1, Math.abs(width) - text.length()));
        return width < 0 ? text + padding : padding + text;
    }
}

package io.rondo.report;

import java.util.Arrays;
import java.util.Locale;

/** Builds HTML and SVG. Templates are markup and arguments are text, so nothing from an input can become markup. */
final class Markup {
    private final StringBuilder markup = new StringBuilder();

    /** Adds a line, with the arguments in the places that {@link String#format} gives them. */
    Markup add(String template, Object... arguments) {
        Object[] safe = Arrays.stream(arguments)
                .map(argument -> argument instanceof Number ? argument : escape(argument.toString()))
                .toArray();
        markup.append(String.format(Locale.ROOT, template, safe)).append('\n');
        return this;
    }

    Markup include(Markup other) {
        markup.append(other.markup);
        return this;
    }

    @Override
    public String toString() {
        return markup.toString();
    }

    private static String escape(String text) {
        return Figures.printable(text)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
    }
}

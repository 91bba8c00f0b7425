package io.rondo.report;

import java.util.List;
import java.util.Locale;

/** Numbers and names as the reports summarise and show them. */
public final class Figures {
    /** Throughput that falls by more than this as the size grows is a dip. */
    public static final double DIP = 0.15;

    private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB");

    private Figures() {}

    public static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** Exactly, in the largest unit that divides it. */
    public static String size(long bytes) {
        int power = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, UNITS.size() - 1);
        return (bytes >> (10 * power)) + " " + UNITS.get(power);
    }

    /** With about three significant digits, and all of those before the point. */
    public static String value(double value) {
        int decimals = value >= 100 ? 0 : value >= 10 ? 1 : value >= 1 ? 2 : value >= 0.01 || value == 0 ? 3 : 5;
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }

    public static String ratio(double ratio) {
        return Double.isFinite(ratio) ? String.format(Locale.ROOT, ratio < 0.1 ? "%.3f" : "%.2f", ratio) : "-";
    }

    /** Text from an input, without the characters that would drive a terminal or spoil XML. */
    static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cs}\\x{FFFE}\\x{FFFF}]", "?");
    }
}

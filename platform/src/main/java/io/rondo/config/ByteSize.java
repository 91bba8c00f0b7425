package io.rondo.config;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes as people write them: {@code 8192}, {@code 8k}, {@code 8 KiB}, {@code 8KB}. Units are powers of 1024. */
public final class ByteSize {
    /** Larger than any message; written {@code inf}. */
    public static final long INFINITE = Long.MAX_VALUE;

    private static final String UNITS = "kmgt";
    private static final Pattern SIZE = Pattern.compile("([0-9]+)\\h*(?:([kmgt])(?:i?b)?|b)?");

    private ByteSize() {}

    /**
     * Reads a size.
     *
     * @throws IllegalArgumentException if the text is not one
     */
    public static long parse(String text) {
        String plain = text.strip().toLowerCase(Locale.ROOT);
        if (plain.equals("inf")) {
            return INFINITE;
        }
        Matcher size = SIZE.matcher(plain);
        if (!size.matches()) {
            throw new IllegalArgumentException("not a size: " + text);
        }
        long number = Long.parseLong(size.group(1));
        int shift = size.group(2) == null ? 0 : 10 * (UNITS.indexOf(size.group(2)) + 1);
        if (number > INFINITE >> shift) {
            throw new IllegalArgumentException("too large a size: " + text);
        }
        return number << shift;
    }

    /** The shortest exact spelling, which {@link #parse} reads back. */
    public static String format(long bytes) {
        if (bytes == INFINITE) {
            return "inf";
        }
        int power = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, UNITS.length());
        return power == 0 ? Long.toString(bytes) : (bytes >> (10 * power)) + UNITS.substring(power - 1, power);
    }
}

package io.rondo.config;

import java.util.Locale;

/** Sizes as people write them: {@code 8192}, {@code 8k}, {@code 8 KiB}, {@code 8KB}. Units are powers of 1024. */
public final class ByteSize {
    /** Larger than any message; written {@code inf}. */
    public static final long INFINITE = Long.MAX_VALUE;

    private static final String UNITS = "kmgt";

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
        int digits = 0;
        while (digits < plain.length() && plain.charAt(digits) >= '0' && plain.charAt(digits) <= '9') {
            digits++;
        }
        long number = Long.parseLong(plain.substring(0, digits));
        // Text pasted from a document may have a space that does not break, which strip leaves.
        String unit = plain.substring(digits)
                .replace('\u00a0', ' ')
                .replace('\u202f', ' ')
                .strip();
        int power = unit.isEmpty() ? 0 : UNITS.indexOf(unit.charAt(0)) + 1;
        String rest = unit.substring(power == 0 ? 0 : 1);
        if (!rest.isEmpty() && !rest.equals("b") && !(power > 0 && rest.equals("ib"))) {
            throw new IllegalArgumentException("not a size: " + text);
        }
        int shift = 10 * power;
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

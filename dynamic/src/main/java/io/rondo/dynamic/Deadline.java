package io.rondo.dynamic;

import io.rondo.diagnostics.ErrorClass;
import java.util.Map;

/** The info key {@code timeout}: for how many seconds from its start a call may wait. */
final class Deadline {
    private final long startNanos = System.nanoTime();
    private final double seconds;

    /** Takes {@code otherwise} seconds if the hints have none. */
    Deadline(Map<String, String> hints, double otherwise) {
        String given = hints.get("timeout");
        if (given != null && !given.strip().matches("[0-9]+(\\.[0-9]+)?")) {
            throw ErrorClass.INFO_VALUE.error("timeout is \"%s\"; expected a number of seconds", given);
        }
        seconds = given == null ? otherwise : Double.parseDouble(given);
    }

    /** Without that key, it never passes. */
    Deadline(Map<String, String> hints) {
        this(hints, Double.POSITIVE_INFINITY);
    }

    boolean hasPassed() {
        return secondsLeft() <= 0;
    }

    /** At least 1, since to Java 0 means for ever. */
    int millisLeft() {
        return Math.max(1, (int) Math.ceil(secondsLeft() * 1e3));
    }

    @Override
    public String toString() {
        return seconds + " s";
    }

    private double secondsLeft() {
        return seconds - (System.nanoTime() - startNanos) / 1e9;
    }
}

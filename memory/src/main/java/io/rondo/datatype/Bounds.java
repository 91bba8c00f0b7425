package io.rondo.datatype;

import static java.lang.Math.addExact;
import static java.lang.Math.subtractExact;

/** A range of byte offsets, from {@code low} to just before {@code high}. Overflow is an ArithmeticException. */
record Bounds(long low, long high) {
    static final Bounds NONE = new Bounds(0, 0);

    long length() {
        return subtractExact(high, low);
    }

    /** The range that covers {@code count} of this one, {@code stride} apart, the first moved by {@code offset}. */
    Bounds repeat(long offset, long count, long stride) {
        long last = addExact(offset, Math.multiplyExact(count - 1, stride));
        return new Bounds(addExact(low, Math.min(offset, last)), addExact(high, Math.max(offset, last)));
    }

    Bounds union(Bounds other) {
        return new Bounds(Math.min(low, other.low), Math.max(high, other.high));
    }

    /** Raises the upper end until the length is a multiple of {@code alignment}. */
    Bounds pad(int alignment) {
        return new Bounds(low, addExact(high, Math.floorMod(-length(), alignment)));
    }
}

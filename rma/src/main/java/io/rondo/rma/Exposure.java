package io.rondo.rma;

import io.rondo.datatype.ValueOrder;
import io.rondo.memory.Memory;

/**
 * What one rank brings to a new window.
 *
 * @param memory the program's, if the flavor is {@link Flavor#CREATE}
 * @param unit the bytes that a displacement of 1 stands for
 * @param order in which the buffer holds its values, as far as its type tells
 * @param computable whether the program reads numbers from it in native order
 */
public record Exposure(Flavor flavor, Memory memory, long bytes, int unit, ValueOrder order, boolean computable) {
    /** Where a window's memory comes from. Ranks may mix the first two. */
    public enum Flavor {
        CREATE,
        ALLOCATE,
        SHARED,
        DYNAMIC
    }

    /** Without memory of the program's. */
    public static Exposure of(Flavor flavor, long bytes, int unit) {
        return new Exposure(flavor, new Memory(), bytes, unit, ValueOrder.UNKNOWN, true);
    }
}

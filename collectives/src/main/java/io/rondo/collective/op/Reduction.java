package io.rondo.collective.op;

import io.rondo.memory.Memory;

/** An associative operation, bound to the datatype whose elements it combines. Any thread may use it at any time. */
public interface Reduction {
    /** Whether the operands may be taken in any order rather than by rank. */
    boolean isCommutative();

    /**
     * Computes {@code result = left op right}, element by element. Each operand is {@code count} elements laid out by
     * the datatype's layout, the first with its origin at the offset, in host memory of any kind and alignment. The
     * result may be the same range as either operand, but must not overlap one otherwise.
     *
     * @param left the operand from the lower ranks
     */
    void combine(Memory left, long leftAt, Memory right, long rightAt, Memory to, long at, long count);
}

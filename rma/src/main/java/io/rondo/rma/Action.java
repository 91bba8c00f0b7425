package io.rondo.rma;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.TypeMap;
import io.rondo.memory.Memory;

/**
 * What an access does to its target.
 *
 * @param operator the ordinal of an {@link Operator}, or one of the constants here
 * @param type the ordinal of the {@link NumberType} of the elements, or {@link #BYTES}
 */
public record Action(int operator, int type) {
    public static final int REPLACE = -1;
    public static final int NO_OP = -2;

    /** Its operand is the new value, followed by the one to compare with. */
    public static final int COMPARE_AND_SWAP = -3;

    public static final int PUT = -4;
    public static final int GET = -5;

    /** In place of a type, for an operator that does not compute. */
    public static final int BYTES = -1;

    /** The size of the largest element that can be compared and swapped. */
    public static final int MOST_SWAPPED = 16;

    /** Whether the action is atomic with other accumulates, and stays in order with those of its origin. */
    boolean accumulates() {
        return operator > PUT;
    }

    /** Whether a peer may ask for this, on so many bytes. */
    boolean isValid(long bytes) {
        if (type < BYTES || type >= NumberType.values().length || operator >= Operator.values().length) {
            return false;
        } else if (operator < 0) {
            return operator >= GET && (operator != COMPARE_AND_SWAP || bytes <= MOST_SWAPPED);
        }
        return type != BYTES && NumberType.values()[type].supports(Operator.values()[operator]);
    }

    /** The size of the operand that goes with so many bytes of the target. */
    long operandBytes(long bytes) {
        return operator == GET || operator == NO_OP ? 0 : operator == COMPARE_AND_SWAP ? 2 * bytes : bytes;
    }

    /** The packed size of an element that has padding, and so has to be taken by itself; otherwise 0. */
    int paddedPairBytes() {
        if (type == NumberType.SHORT_INT.ordinal()) {
            return Short.BYTES + Integer.BYTES;
        }
        boolean wide = type == NumberType.LONG_INT.ordinal() || type == NumberType.DOUBLE_INT.ordinal();
        return wide ? Long.BYTES + Integer.BYTES : 0;
    }

    /** Whether the padding lies inside an element, so that nothing can be computed on the packed form. */
    boolean hasInnerPadding() {
        return type == NumberType.SHORT_INT.ordinal();
    }

    /** The room that {@link #staged} needs. */
    long stagedBytes(long bytes) {
        return hasInnerPadding() ? bytes / paddedPairBytes() * NumberType.SHORT_INT.extent : bytes;
    }

    /** So many packed bytes in a block, laid out so that they can be computed on. */
    Payload staged(Memory block, long bytes) {
        return hasInnerPadding()
                ? new Payload().set(block, 0, shortInt(), bytes / paddedPairBytes())
                : new Payload().set(block, 0, Layout.BYTE, bytes);
    }

    private static Layout shortInt() {
        TypeMap[] fields = {TypeMap.basic(Short.BYTES, Short.BYTES), TypeMap.basic(Integer.BYTES, Integer.BYTES)};
        return TypeMap.struct(new int[] {1, 1}, new long[] {0, Integer.BYTES}, field -> fields[field]);
    }
}

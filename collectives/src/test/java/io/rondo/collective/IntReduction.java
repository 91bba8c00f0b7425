package io.rondo.collective;

import io.rondo.collective.op.Reduction;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;

/** A user's operation on ints in any layout. */
record IntReduction(IntBinaryOperator function, boolean isCommutative, Layout layout) implements Reduction {
    /** Composes two maps x → ax + b on 16 bits, each held as a and b in one int. The order of the operands matters. */
    static int compose(int left, int right) {
        int factor = (left >>> 16) * (right >>> 16);
        int term = (right >>> 16) * (left & 0xffff) + right;
        return factor << 16 | (term & 0xffff);
    }

    @Override
    public void combine(
            Memory left,
            long leftOffset,
            Memory right,
            long rightOffset,
            Memory result,
            long resultOffset,
            long count) {
        int[] values = read(left, leftOffset, count);
        int[] others = read(right, rightOffset, count);
        Arrays.setAll(values, index -> function.applyAsInt(values[index], others[index]));
        new Payload().set(result, resultOffset, layout, count).unpack(0, Memory.of(values), 0, count * Integer.BYTES);
    }

    private int[] read(Memory memory, long offset, long count) {
        int[] values = new int[(int) count];
        new Payload().set(memory, offset, layout, count).pack(0, Memory.of(values), 0, count * Integer.BYTES);
        return values;
    }
}

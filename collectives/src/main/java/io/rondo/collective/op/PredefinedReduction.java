package io.rondo.collective.op;

import io.rondo.memory.HostArithmetic;
import io.rondo.memory.Memory;

/**
 * A predefined operation on a predefined type. It says what it computes, so that a device can compute it too. Its
 * results have the same bits whatever the memory, the alignment and the pieces that a vector is combined in.
 */
public record PredefinedReduction(Operator operator, NumberType type) implements Reduction {
    public PredefinedReduction {
        if (!type.supports(operator)) {
            throw new IllegalArgumentException(operator + " is not defined on " + type);
        }
    }

    @Override
    public boolean isCommutative() {
        return true;
    }

    @Override
    public void combine(Memory left, long leftAt, Memory right, long rightAt, Memory to, long at, long count) {
        if (count > 0) {
            long bytes = type.span(count);
            HostArithmetic.combine(operator.ordinal(), type.ordinal(), left, leftAt, right, rightAt, to, at, bytes);
        }
    }
}

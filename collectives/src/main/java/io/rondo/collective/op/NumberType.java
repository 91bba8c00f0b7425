package io.rondo.collective.op;

import static io.rondo.collective.op.Operator.BXOR;
import static io.rondo.collective.op.Operator.MAX;
import static io.rondo.collective.op.Operator.MAXLOC;
import static io.rondo.collective.op.Operator.MINLOC;
import static io.rondo.collective.op.Operator.PROD;
import static io.rondo.collective.op.Operator.SUM;

import org.jspecify.annotations.Nullable;

/**
 * What predefined operations compute on. Kernels number them in this order.
 *
 * <p>Integers wrap. The minimum and maximum of reals are those of {@link Math}, and a real result that is NaN is the
 * canonical one. The two 16-bit reals are computed as floats and rounded to nearest, ties to even. A pair is a value
 * and an int, laid out as a C struct; NaN beats every other value, and a tie goes to the lower index.
 */
public enum NumberType {
    UINT8(1, 0, MAX, BXOR),
    UINT16(2, 0, MAX, BXOR),
    INT16(2, 0, MAX, BXOR),
    INT32(4, 0, MAX, BXOR),
    INT64(8, 0, MAX, BXOR),
    FLOAT(4, 0, MAX, PROD),
    DOUBLE(8, 0, MAX, PROD),
    FLOAT16(2, 0, MAX, PROD),
    BFLOAT16(2, 0, MAX, PROD),
    FLOAT_COMPLEX(8, 0, SUM, PROD),
    DOUBLE_COMPLEX(16, 0, SUM, PROD),
    INT2(8, 0, MAXLOC, MINLOC),
    SHORT_INT(8, 0, MAXLOC, MINLOC),
    LONG_INT(16, 4, MAXLOC, MINLOC),
    FLOAT_INT(8, 0, MAXLOC, MINLOC),
    DOUBLE_INT(16, 4, MAXLOC, MINLOC);

    /** The bytes from one number to the next. */
    public final int extent;

    private final int trailingPadding;
    private final Operator first;
    private final Operator last;

    NumberType(int extent, int trailingPadding, Operator first, Operator last) {
        this.extent = extent;
        this.trailingPadding = trailingPadding;
        this.first = first;
        this.last = last;
    }

    /** The type of a Java primitive; null for bytes and booleans, in which programs keep anything. */
    public static @Nullable NumberType ofPrimitive(Class<?> primitive) {
        if (primitive == int.class || primitive == long.class) {
            return primitive == int.class ? INT32 : INT64;
        } else if (primitive == float.class || primitive == double.class) {
            return primitive == float.class ? FLOAT : DOUBLE;
        }
        return primitive == short.class ? INT16 : primitive == char.class ? UINT16 : null;
    }

    public boolean supports(Operator operator) {
        return operator.compareTo(first) >= 0 && operator.compareTo(last) <= 0;
    }

    /** The bytes that one or more numbers reach over: a buffer need not hold the padding of the last. */
    public long span(long count) {
        return Math.multiplyExact(count, extent) - trailingPadding;
    }
}

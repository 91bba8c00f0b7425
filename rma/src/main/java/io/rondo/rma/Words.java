package io.rondo.rma;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the first 4 or 8 bytes of a buffer as the bits of a {@code long}. So the operands of an atomic operation can
 * go to native code by value, which would take longer to ask the JVM for each buffer than to do the operation.
 */
final class Words {
    private Words() {}

    /** Whether this class can do that for a buffer which is otherwise fit for the immediate path. One that is absent is. */
    static boolean fits(@Nullable Object buffer, int bytes) {
        if (buffer instanceof Buffer nio && nio.limit() < (nio instanceof ByteBuffer ? bytes : 1)) {
            return false;
        } else if (buffer instanceof ByteBuffer plain) {
            return plain.order() == ByteOrder.nativeOrder() && (bytes == Long.BYTES || bytes == Integer.BYTES);
        } else if (bytes == Integer.BYTES) {
            return buffer == null || buffer instanceof int[] || buffer instanceof IntBuffer;
        }
        return bytes == Long.BYTES
                && (buffer == null
                        || buffer instanceof long[]
                        || buffer instanceof double[]
                        || buffer instanceof LongBuffer
                        || buffer instanceof DoubleBuffer);
    }

    static long get(@Nullable Object buffer, int bytes) {
        if (buffer instanceof ByteBuffer plain) {
            return bytes == Long.BYTES ? plain.getLong(0) : plain.getInt(0);
        } else if (buffer instanceof int[] ints) {
            return ints[0];
        } else if (buffer instanceof long[] longs) {
            return longs[0];
        } else if (buffer instanceof double[] doubles) {
            return Double.doubleToRawLongBits(doubles[0]);
        } else if (buffer instanceof IntBuffer ints) {
            return ints.get(0);
        } else if (buffer instanceof LongBuffer longs) {
            return longs.get(0);
        }
        return buffer instanceof DoubleBuffer doubles ? Double.doubleToRawLongBits(doubles.get(0)) : 0;
    }

    static void put(@Nullable Object buffer, int bytes, long bits) {
        if (buffer instanceof ByteBuffer plain && bytes == Long.BYTES) {
            plain.putLong(0, bits);
        } else if (buffer instanceof ByteBuffer plain) {
            plain.putInt(0, (int) bits);
        } else if (buffer instanceof int[] ints) {
            ints[0] = (int) bits;
        } else if (buffer instanceof long[] longs) {
            longs[0] = bits;
        } else if (buffer instanceof double[] doubles) {
            doubles[0] = Double.longBitsToDouble(bits);
        } else if (buffer instanceof IntBuffer ints) {
            ints.put(0, (int) bits);
        } else if (buffer instanceof LongBuffer longs) {
            longs.put(0, bits);
        } else if (buffer instanceof DoubleBuffer doubles) {
            doubles.put(0, Double.longBitsToDouble(bits));
        }
    }
}

package io.rondo.rma;

import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * Buffers over the first 2 GiB of a target's mapped memory, through which Java itself makes short puts and gets. For those,
 * asking the JVM for a buffer's address from native code takes longer than the copy.
 */
final class MappedViews {
    /** From here on the C library's copy makes up for that. */
    static final int MOST_BYTES = 16 << 10;

    private final ByteBuffer bytes;
    private final IntBuffer ints;
    private final LongBuffer longs;
    private final FloatBuffer floats;
    private final DoubleBuffer doubles;

    MappedViews(long address, long size) {
        bytes = new Memory().wrapAddress(MemoryKind.NATIVE, address, size, null).asByteBuffer(0, (int)
                Math.min(size, Integer.MAX_VALUE));
        ints = bytes.asIntBuffer();
        longs = bytes.asLongBuffer();
        floats = bytes.asFloatBuffer();
        doubles = bytes.asDoubleBuffer();
    }

    /**
     * Copies the start of a buffer in native order to an offset if {@code outward}, and else the other way. Returns false
     * unless those bytes are whole elements on both sides, and lie before the buffer's limit.
     */
    boolean tryCopy(long offset, Buffer buffer, int length, boolean outward) {
        int shift = buffer instanceof ByteBuffer
                ? 0
                : buffer instanceof DoubleBuffer || buffer instanceof LongBuffer ? 3 : 2;
        int index = (int) (offset >> shift);
        int count = length >> shift;
        if (((offset | length) & ((1 << shift) - 1)) != 0
                || offset > Integer.MAX_VALUE - length
                || count > buffer.limit()) {
            return false;
        }
        int to = outward ? index : 0;
        int from = outward ? 0 : index;
        if (buffer instanceof ByteBuffer own) {
            (outward ? bytes : own).put(to, outward ? own : bytes, from, count);
        } else if (buffer instanceof DoubleBuffer own) {
            (outward ? doubles : own).put(to, outward ? own : doubles, from, count);
        } else if (buffer instanceof LongBuffer own) {
            (outward ? longs : own).put(to, outward ? own : longs, from, count);
        } else if (buffer instanceof IntBuffer own) {
            (outward ? ints : own).put(to, outward ? own : ints, from, count);
        } else if (buffer instanceof FloatBuffer own) {
            (outward ? floats : own).put(to, outward ? own : floats, from, count);
        } else {
            return false;
        }
        return true;
    }
}

package io.rondo.memory;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A view of part of the address space as ordinary direct buffers, which is how Java reaches an address without
 * {@code Unsafe}. Windows start a gigabyte apart and are two long, so anything shorter than a gigabyte lies in one.
 */
final class Window {
    private static final int SPACING_BITS = 30;
    private static final int ADDRESS_BITS = 48;
    private static final int LENGTH = Integer.MAX_VALUE & -Long.BYTES;

    /** Filled without a lock: the fields are final, and two threads would make equal windows. */
    private static final @Nullable Window[] ALL = new Window[1 << (ADDRESS_BITS - SPACING_BITS)];

    /** Their byte views again, one step closer. A buffer's fields are not final, so it is stored here after a fence. */
    private static final @Nullable ByteBuffer[] BYTES = new ByteBuffer[ALL.length];

    final ByteBuffer bytes;
    private final CharBuffer chars;
    private final ShortBuffer shorts;
    private final IntBuffer ints;
    private final LongBuffer longs;
    private final FloatBuffer floats;
    private final DoubleBuffer doubles;

    private Window(long start) {
        bytes = RawMemory.view(start, LENGTH).order(ByteOrder.nativeOrder());
        chars = bytes.asCharBuffer();
        shorts = bytes.asShortBuffer();
        ints = bytes.asIntBuffer();
        longs = bytes.asLongBuffer();
        floats = bytes.asFloatBuffer();
        doubles = bytes.asDoubleBuffer();
    }

    static Window around(long address) {
        int slot = (int) (address >>> SPACING_BITS);
        Window window = ALL[slot];
        return window != null ? window : open(slot);
    }

    static ByteBuffer bytesAround(long address) {
        int slot = (int) (address >>> SPACING_BITS);
        ByteBuffer bytes = BYTES[slot];
        return bytes != null ? bytes : open(slot).bytes;
    }

    private static Window open(int slot) {
        Window window = new Window((long) slot << SPACING_BITS);
        VarHandle.releaseFence();
        BYTES[slot] = window.bytes;
        ALL[slot] = window;
        return window;
    }

    /** The byte index of an address in the window around it. */
    static int index(long address) {
        return (int) address & ((1 << SPACING_BITS) - 1);
    }

    /** Whether {@link #read} and {@link #write} can do this copy: buffers move only whole, aligned elements. */
    static boolean canCopy(PrimitiveType element, long arrayOffset, long address, long bytes) {
        return element != PrimitiveType.BOOLEAN && ((arrayOffset | address | bytes) & ((1 << element.shift) - 1)) == 0;
    }

    void read(long address, PrimitiveType element, Object array, long arrayOffset, int length) {
        int index = index(address) >> element.shift;
        int first = (int) (arrayOffset >> element.shift);
        int count = length >> element.shift;
        switch (element) {
            case CHAR -> chars.get(index, (char[]) array, first, count);
            case SHORT -> shorts.get(index, (short[]) array, first, count);
            case INT -> ints.get(index, (int[]) array, first, count);
            case LONG -> longs.get(index, (long[]) array, first, count);
            case FLOAT -> floats.get(index, (float[]) array, first, count);
            case DOUBLE -> doubles.get(index, (double[]) array, first, count);
            default -> bytes.get(index, (byte[]) array, first, count);
        }
    }

    void write(long address, PrimitiveType element, Object array, long arrayOffset, int length) {
        int index = index(address) >> element.shift;
        int first = (int) (arrayOffset >> element.shift);
        int count = length >> element.shift;
        switch (element) {
            case CHAR -> chars.put(index, (char[]) array, first, count);
            case SHORT -> shorts.put(index, (short[]) array, first, count);
            case INT -> ints.put(index, (int[]) array, first, count);
            case LONG -> longs.put(index, (long[]) array, first, count);
            case FLOAT -> floats.put(index, (float[]) array, first, count);
            case DOUBLE -> doubles.put(index, (double[]) array, first, count);
            default -> bytes.put(index, (byte[]) array, first, count);
        }
    }
}

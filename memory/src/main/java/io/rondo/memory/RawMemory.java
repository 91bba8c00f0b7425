package io.rondo.memory;

import io.rondo.os.NativeLibrary;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Unchecked native calls; {@link Memory} does the checking. Host memory is passed as a primitive array and a byte
 * offset into it, or as null and an address.
 */
final class RawMemory {
    static {
        NativeLibrary.require();
    }

    private RawMemory() {}

    /** Returns 0 if there is no room. */
    static native long allocate(long bytes, int alignment);

    static native void free(long address);

    static native ByteBuffer view(long address, int bytes);

    static native long addressOf(Buffer direct);

    static native int getInt(long address);

    static native void putInt(long address, int value);

    static native void getLongs(long address, long[] into, int count);

    static native void putLongs(long address, long[] from, int count);

    static native void getBytes(long address, byte[] into, int count);

    static native void putBytes(long address, byte[] from, int count);

    static native long getLong(long address);

    static native void putLong(long address, long value);

    static native boolean compareAndSetLong(long address, long expected, long value);

    static native long putLongIfBelow(long address, long bound, long value);

    static native long getAndAddLong(long address, long delta);

    static native void move(@Nullable Object from, long fromOffset, @Nullable Object to, long toOffset, long bytes);

    static native void stream(@Nullable Object from, long fromOffset, @Nullable Object to, long toOffset, int bytes);

    static native void moveStrided(
            @Nullable Object from,
            long fromOffset,
            long fromStride,
            @Nullable Object to,
            long toOffset,
            long toStride,
            long blockBytes,
            long blocks);

    /** Starts in {@code firstBlock} of a {@link BlockTable}'s entries, at packed {@code position}. */
    static native void moveListed(
            @Nullable Object spread,
            long origin,
            long stride,
            long[] entries,
            int blocks,
            int firstBlock,
            long position,
            @Nullable Object packed,
            long packedOffset,
            long bytes,
            boolean outward);

    /** Returns false if the operator does not apply to the type. The flags say which operands share the result's array. */
    static native boolean combine(
            int operator,
            int type,
            @Nullable Object left,
            long leftOffset,
            @Nullable Object right,
            long rightOffset,
            @Nullable Object result,
            long resultOffset,
            long bytes,
            boolean intoLeft,
            boolean intoRight);

    /** Copies to another process if {@code outward}, and else from it. Returns 0 or {@code -errno}. */
    static native int moveAcross(
            int pid, long address, @Nullable Object array, long offset, long bytes, boolean outward);
}

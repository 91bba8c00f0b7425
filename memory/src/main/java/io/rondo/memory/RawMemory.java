package io.rondo.memory;

import io.rondo.os.NativeLibrary;
import java.lang.reflect.Field;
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

    static native void makeAccessible(Field field);

    /** What a direct buffer keeps alive: the buffer that it is a view of, something else, or null. */
    static native @Nullable Object parentOf(Buffer direct);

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

    /** The address of an int that changes before the collector moves anything, or 0 if this JVM has none. */
    static native long findCollectionCount(byte[] sample);

    /** Where an array lies until the collector's next pause. */
    static native long addressOfArray(Object array);

    /** Reads another process's memory, and then its count of collections unless {@code counter} is 0. */
    static native int readAcross(
            int pid, long address, @Nullable Object array, long offset, long bytes, long counter, int count);

    static native int writeAcross(int pid, long address, @Nullable Object array, long offset, long bytes);
}

package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The key of a span that {@link TagPath} exposes.
 *
 * <pre>
 * | the span's size (8 bytes) | how many the exposer had exposed to this peer (4 bytes) | whether it is for a put (1) |
 * </pre>
 */
final class TagKey {
    static final int BYTES = 13;

    private static final int NUMBER = 8;
    private static final int WRITABLE = 12;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    private TagKey() {}

    static void write(byte[] key, int number, long size, boolean writable) {
        LONGS.set(key, 0, size);
        INTS.set(key, NUMBER, number);
        key[WRITABLE] = (byte) (writable ? 1 : 0);
    }

    /** The first thing to ask of a peer's key, since it checks the length. */
    static boolean isWritable(byte[] key) {
        if (key.length != BYTES) {
            throw ErrorClass.INTERN.error("a UCX key has %d bytes instead of %d", key.length, BYTES);
        }
        return key[WRITABLE] != 0;
    }

    static long size(byte[] key) {
        return (long) LONGS.get(key, 0);
    }

    static long tag(int sender, byte[] key) {
        return tag(sender, isWritable(key), (int) INTS.get(key, NUMBER));
    }

    /** Unique at the rank that the data goes to: who sends it, which of the two counted, and the count. */
    static long tag(int sender, boolean writable, int number) {
        return ((2L * sender + (writable ? 1 : 0)) << Integer.SIZE) | Integer.toUnsignedLong(number);
    }
}

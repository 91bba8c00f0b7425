package io.rondo.memory;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * The aligned words of a span that stays where it is, for ranks to signal through. An access takes half the steps of one
 * through {@link Memory}, which has to find the span anew each time.
 */
public final class SharedWords {
    private final ByteBuffer bytes;

    /** Takes native memory of less than 2 GiB, and does not keep it alive. */
    public SharedWords(Memory span) {
        bytes = span.asByteBuffer(0, Math.toIntExact(span.size()));
    }

    /** See {@link Memory#getLongAcquire}. */
    public long acquire(int offset) {
        long value = bytes.getLong(offset);
        VarHandle.acquireFence();
        return value;
    }

    public void release(int offset, long value) {
        VarHandle.releaseFence();
        bytes.putLong(offset, value);
    }

    public boolean compareAndSet(int offset, long expected, long value) {
        return Memory.LONGS.compareAndSet(bytes, offset, expected, value);
    }
}

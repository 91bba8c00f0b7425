package io.rondo.transport.shm;

import io.rondo.os.NativeLibrary;
import org.jspecify.annotations.Nullable;

/**
 * Unchecked calls into {@code ring.c}, which draws the layout. A <em>node</em> is this rank's side of all its rings, and a
 * <em>channel</em> the pair of rings to and from one peer. Ranks go by their index on the node.
 */
final class Rings {
    /** The low bits of what {@link #next} returns hold the frame's length. */
    static final int LENGTH_BITS = 25;

    static {
        NativeLibrary.require();
    }

    private Rings() {}

    /** Where a rank's ring starts in a mailbox. With {@code ranks} as the index, that is the mailbox's size. */
    static native long ringOffset(int ranks, int bulkBytes, int index);

    /** Returns the node, or 0 if there is no memory. */
    static native long open(long mailbox, int ranks, int ownIndex, int bulkBytes);

    static native void close(long node);

    /** Returns the channel. */
    static native long connect(long node, int index, long peerMailbox, int peerBulkBytes, long doorbellWord, int pipe);

    /** Returns the frame's address, or 0. */
    static native long claim(long channel, int bytes);

    static native void publish(long channel);

    static native boolean send(long channel, long head, long word, @Nullable Object array, long offset, int bytes);

    /**
     * Gives the last frame back and finds the next.
     *
     * @return its offset in the mailbox, in words, over its length; 0 if there is none; or {@code -1 - index} of a rank
     *     that has begun to write and must be connected first
     */
    static native long next(long node);

    /** Asks to be woken for room that a ring lacks. Returns false if there is news already. */
    static native boolean prepareToSleep(long node);
}

package io.rondo.transport;

import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Copies straight between a buffer of ours and a buffer of one peer, with no frames in between. One side exposes its
 * buffer and sends the key in a frame; the other answers that key with one {@link #copy} or {@link #decline}.
 *
 * <p>Spans are contiguous and not empty. They stay unchanged until the completion is called; a key is read at once.
 */
public interface ZeroCopyPath {
    int MAX_KEY_BYTES = 256;

    /** Whether a copy may cover only the start of what was exposed. */
    default boolean copiesParts() {
        return true;
    }

    /** Whether the peer's exposed span and one of ours lie on two GPUs that no NVLink joins. */
    default boolean crossesPcie(byte[] key, Memory local) {
        return false;
    }

    /** Opens a span to the peer, for its put if {@code writable} and else its get; null if it cannot. */
    @Nullable
    Registration expose(Memory local, boolean writable);

    /**
     * Starts a put of {@code local} into what the peer exposed if {@code outward}, and else a get from there.
     *
     * @return false, with nothing done and the key still unanswered, if this path cannot serve the two buffers
     */
    boolean copy(byte[] key, Memory local, boolean outward, Completion done);

    /** A key for the part of an exposed span from an offset on, good for any number of copies; null if there is none. */
    default byte @Nullable [] keyAt(byte[] key, long offset) {
        return null;
    }

    /** Answers a key that will not be used. */
    default void decline(byte[] key) {}

    /** A span of ours that a peer may copy from or into. */
    interface Registration {
        /** What the peer needs for that; at most {@link ZeroCopyPath#MAX_KEY_BYTES}. */
        byte[] key();

        /**
         * Ends the exposure after the peer said that it has finished with the key. Completes when the span is ours again,
         * with all that was put into it.
         *
         * @param used false if the peer declined the key
         */
        void close(boolean used, Completion done);
    }
}

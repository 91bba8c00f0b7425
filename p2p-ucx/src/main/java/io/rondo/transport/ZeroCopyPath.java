package io.rondo.transport;

import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Copies straight between a buffer of ours and a buffer of one peer, with no frames in between. One side exposes its
 * buffer and sends the key in a frame; the other answers that key with one {@link #get}, {@link #put} or {@link #decline}.
 *
 * <p>Spans are contiguous and not empty. They, and the keys, stay unchanged until the completion is called.
 */
public interface ZeroCopyPath {
    int MAX_KEY_BYTES = 256;

    TransportKind kind();

    /** Whether a get or a put may cover any part of what was exposed. If not, it must cover the whole. */
    boolean copiesParts();

    /** Opens a span to the peer, for its {@link #put} if {@code writable} and else its {@link #get}; null if it cannot. */
    @Nullable
    Registration expose(Memory local, boolean writable);

    /**
     * Starts to fill {@code into} from what the peer exposed, beginning {@code offset} bytes into that.
     *
     * @return false, with nothing done and the key still unanswered, if this path cannot serve the two buffers
     */
    boolean get(byte[] key, long offset, Memory into, Completion done);

    /** Starts to copy {@code from} into what the peer exposed. Otherwise like {@link #get}. */
    boolean put(byte[] key, long offset, Memory from, Completion done);

    /** Answers a key that will not be used. */
    default void decline(byte[] key) {}
}

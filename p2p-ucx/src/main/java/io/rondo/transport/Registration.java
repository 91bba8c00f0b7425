package io.rondo.transport;

import io.rondo.memory.Completion;

/** A span of ours that a peer may copy from or into. */
public interface Registration {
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

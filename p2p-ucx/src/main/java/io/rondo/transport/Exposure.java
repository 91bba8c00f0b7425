package io.rondo.transport;

/** A span of ours that a peer may copy from or into. */
public interface Exposure {
    /** What the peer needs for that; at most {@link DirectPath#MAX_KEY_BYTES}. */
    byte[] key();

    /**
     * Ends the exposure after the peer said that it has finished with the key. Completes when the span is ours again,
     * with all that was put into it.
     *
     * @param used false if the peer declined the key
     */
    void close(boolean used, Completion done);
}

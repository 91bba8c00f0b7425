package io.rondo.transport;

import io.rondo.memory.Memory;

/** Takes the frames that arrive. */
@FunctionalInterface
public interface FrameHandler {
    /**
     * Handles one frame. It may connect, publish frames and start copies, but must not poll.
     *
     * @param frame native memory aligned to 8, valid only during this call
     */
    void onFrame(int peer, Memory frame);
}

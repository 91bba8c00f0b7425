package io.rondo.transport;

import io.rondo.config.Settings;

/** Carries frames between this rank and the peers that it reaches. */
public interface Transport extends AutoCloseable {

    /** Opens the endpoint to a peer, on first use. Frames from a peer arrive whether or not it was connected. */
    Endpoint connect(int peer);

    /**
     * Hands over a bounded number of frames, each peer's in the order they were published, and reports finished copies.
     *
     * @return whether there was anything to do
     */
    boolean poll(FrameHandler handler);

    /**
     * Answers as {@link Pollable#prepareToSleep} does. An endpoint that refused a frame must end the sleep once it has room.
     */
    int prepareToSleep();

    /** Whether every published frame has left this process, so that it would arrive even if we never polled again. */
    default boolean isFlushed() {
        return true;
    }

    /** Whether it holds on to GPU memory. Then the rank must keep going to sleep, which is when it looks for what was freed. */
    default boolean keepsDeviceMemory() {
        return false;
    }

    /** The {@code struct transport} of {@code frame.h}, for the immediate path; 0 if there is none. */
    default long nativeHandle() {
        return 0;
    }

    /** Reads again those of its settings that the tuner varies. */
    default void reconfigure(Settings settings) {}

    /** Parts from the peers once traffic has ended. The transport is polled until every rank has returned from this. */
    default void disconnect() {}

    @Override
    void close();
}

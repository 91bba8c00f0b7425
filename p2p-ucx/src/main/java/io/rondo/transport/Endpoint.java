package io.rondo.transport;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/** Reliable, ordered frames to one peer. A frame is written in place: claim, fill, publish. */
public interface Endpoint {
    /** The most that {@link #claim} may be asked for; at least 1 KiB. */
    int maxFrameBytes();

    /**
     * Room for the next frame, valid until {@link #publish}: exactly this many bytes of native memory, aligned to 8.
     *
     * @return null if there is no room now; poll and try again
     */
    @Nullable
    Memory claim(int bytes);

    /** Copies host memory into the claimed frame, in whatever way brings it to the peer fastest. */
    default void fill(Memory frame, int frameOffset, Memory from, long fromOffset, int bytes) {
        HostCopy.copy(from, fromOffset, frame, frameOffset, bytes);
    }

    /** Room in which to gather scattered bytes for {@link #fill}, if that beats writing them to the frame one by one. */
    default @Nullable Memory draft(int bytes) {
        return null;
    }

    /** Sends the frame that was claimed last. */
    void publish();

    /**
     * As {@link #publish}, for a sender that will poll before it relies on the frame having left. The link may keep it
     * to go with the next ones, until that poll or for a few milliseconds.
     *
     * @return whether it did
     */
    default boolean publishOrGather() {
        publish();
        return false;
    }

    /** How to copy straight between our buffers and this peer's, if the transport can. */
    @Nullable
    ZeroCopyPath directPath();
}

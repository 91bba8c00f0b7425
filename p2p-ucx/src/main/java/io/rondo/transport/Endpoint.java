package io.rondo.transport;

import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Reliable, ordered frames to one peer. A frame is written in place (claim, fill, publish) or, if it is two words of
 * header and contiguous host data, in one native call.
 */
public interface Endpoint {
    /** The two words before the data in {@link #send}. */
    int HEADER_BYTES = 2 * Long.BYTES;

    /** The most that a frame may hold; at least 1 KiB. */
    int maxFrameBytes();

    /**
     * Room for the next frame, valid until {@link #publish}: exactly this many bytes of native memory, aligned to 8.
     *
     * @return null if there is no room now; poll and try again
     */
    @Nullable
    Memory claim(int bytes);

    /** Sends the frame that was claimed last. */
    void publish();

    /** Sends a whole frame, of data as {@link Memory#locate} gives it. Returns false if there is no room now. */
    boolean send(long head, long word, @Nullable Object array, long offset, int bytes);

    /** The {@code struct endpoint} of {@code frame.h}, for the immediate path; 0 if there is none. */
    default long nativeHandle() {
        return 0;
    }

    /** How to copy straight between our buffers and this peer's, if the transport can. */
    @Nullable
    ZeroCopyPath zeroCopyPath();
}

package io.rondo.transport;

import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Reliable, ordered frames to one peer. A frame is written in place (claim, fill, publish) or, if it is two words of
 * header and contiguous host data, in one native call.
 *
 * <p>Those calls name data by a base and an offset: a primitive array and a byte offset into it, null and an address, or a
 * direct buffer and {@link #WHOLE_BUFFER}. The caller checks the bounds.
 */
public interface Endpoint {
    /** The two words before the data in {@link #send} and {@link #receive}. */
    int HEADER_BYTES = 2 * Long.BYTES;

    /** As an offset: the data starts where the direct buffer does. */
    long WHOLE_BUFFER = -1;

    /** From {@link #receive}: something else has arrived, and the transport must be polled. */
    long NO_MATCH = -1;

    /** From {@link #receive}: nothing has arrived. */
    long TIMED_OUT = -2;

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

    /** Sends a whole frame. Returns false if there is no room now. */
    boolean send(long head, long word, @Nullable Object base, long offset, int bytes);

    /**
     * Waits for this peer's next frame, and takes it if its data fits and its header is the wanted one. The lowest bit of
     * the head is not compared, and of the second word only the bits of the mask are.
     *
     * @param spinMicros how long to wait before yielding the core between looks
     * @param limitMicros how long to wait in all
     * @return the upper half of the frame's second word over the number of bytes, {@link #NO_MATCH} or {@link #TIMED_OUT}
     */
    long receive(
            long head, long word, long wordMask, Object base, long offset, int room, int spinMicros, int limitMicros);

    /** How to copy straight between our buffers and this peer's, if the transport can. */
    @Nullable
    ZeroCopyPath zeroCopyPath();
}

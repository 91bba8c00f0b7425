package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.FrameHandler;
import java.util.HashMap;
import java.util.Map;

/**
 * Puts the active messages from one peer back in order. UCX tells neither who sent a message nor in
 * which order: with several rails a short one overtakes a long one. So {@code ucx_frames.c} ends each frame with a
 * trailer:
 *
 * <pre>
 * whole   | int sequence number | int label
 * brief                         | int label
 *
 * label   sender's rank, 23 bits | the number's lowest 8 bits | 1 if brief
 * </pre>
 *
 * <p>The brief form keeps a message of 8 bytes within one cache line of UCX's shared memory. Tiny messages on one
 * connection keep their order among themselves, so the number of the last one supplies the missing bits.
 */
final class Sequencer {
    static final int TRAILER_BYTES = Long.BYTES;
    static final int STATE_BYTES = 3 * Integer.BYTES;

    private static final int EXPECTED = 0;
    private static final int LAST_TINY = 4;
    private static final int HAS_EARLY = 8;
    private static final int BRIEF = 1;
    private static final int SENDER_SHIFT = 1 + Byte.SIZE;
    private static final int TINY_FRAME_BYTES = 24;
    /** Far more messages than the buffers of a network hold, so a number further ahead is corrupt. */
    private static final int MAX_LEAD = 1 << 20;

    private final int peer;
    /** The number that is due, that of the last tiny message, and how many are early. Native code receives by them too. */
    private final Memory state;

    private final Memory frame = new Memory();
    /** Copies of the messages that overtook another, by number. */
    private final Map<Integer, Memory> early = new HashMap<>();

    Sequencer(int peer, Memory state) {
        this.peer = peer;
        this.state = state;
    }

    /** Checks a message's size, and returns its label, from which {@link #senderOf} tells whose it is. */
    static int labelOf(Memory message) {
        long bytes = message.size();
        int label = bytes < Integer.BYTES ? 0 : message.getInt(bytes - Integer.BYTES);
        if (bytes < trailerBytes(label) || bytes > SendBuffers.BUFFER_BYTES) {
            throw ErrorClass.INTERN.error("UCX delivered a message of %d bytes, which no rank sends", bytes);
        }
        return label;
    }

    static int senderOf(int label) {
        return label >>> SENDER_SHIFT;
    }

    /** Hands over a message's frame, and those that waited for it, or keeps it until its turn. */
    void accept(Memory message, int label, FrameHandler handler) {
        long frameBytes = message.size() - trailerBytes(label);
        int expected = state.getInt(EXPECTED);
        int lastTiny = frameBytes <= TINY_FRAME_BYTES ? state.getInt(LAST_TINY) : 0;
        int number = (label & BRIEF) != 0 ? lastTiny + (byte) ((label >> 1) - lastTiny) : message.getInt(frameBytes);
        if (frameBytes <= TINY_FRAME_BYTES) {
            state.putInt(LAST_TINY, number);
        }
        frame.wrap(message, 0, frameBytes);
        if (number != expected) {
            keep(number, expected);
            return;
        }
        handler.onFrame(peer, frame);
        expected++;
        for (Memory kept; !early.isEmpty() && (kept = early.remove(expected)) != null; expected++) {
            handler.onFrame(peer, kept);
            kept.free();
            state.putInt(HAS_EARLY, early.size());
        }
        state.putInt(EXPECTED, expected);
    }

    void close() {
        for (Memory kept : early.values()) {
            kept.free();
        }
        early.clear();
    }

    private void keep(int number, int expected) {
        int lead = number - expected;
        if (lead < 0 || lead >= MAX_LEAD || early.containsKey(number)) {
            throw ErrorClass.INTERN.error(
                    "UCX delivered message %d of rank %d where message %d was due", number, peer, expected);
        }
        Memory copy = Memory.allocate(frame.size());
        HostCopy.copy(frame, 0, copy, 0, frame.size());
        early.put(number, copy);
        state.putInt(HAS_EARLY, early.size());
    }

    private static int trailerBytes(int label) {
        return (label & BRIEF) != 0 ? Integer.BYTES : TRAILER_BYTES;
    }
}

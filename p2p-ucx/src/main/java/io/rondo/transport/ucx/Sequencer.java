package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.FrameHandler;
import java.util.HashMap;
import java.util.Map;

/**
 * Puts the active messages between this rank and one peer back in order. UCX tells neither who sent a message nor in
 * which order: with several rails a short one overtakes a long one. So each frame is followed by a trailer:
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

    private static final int BRIEF = 1;
    private static final int SENDER_SHIFT = 1 + Byte.SIZE;
    private static final int TINY_FRAME_BYTES = 24;
    /** How far a brief message's number may be ahead of the last tiny one's. */
    private static final int BRIEF_REACH = 64;
    /** Far more messages than the buffers of a network hold, so a number further ahead is corrupt. */
    private static final int MAX_LEAD = 1 << 20;

    private final int rank;
    private final int peer;
    private final boolean oneConnection;
    private final Memory frame = new Memory();
    /** Copies of the messages that overtook another, by number. */
    private final Map<Integer, Memory> early = new HashMap<>();

    private int sent;
    private int lastTinySent = -BRIEF_REACH;
    private int expected;
    private int lastTinyReceived;

    Sequencer(int rank, int peer, boolean oneConnection) {
        this.rank = rank;
        this.peer = peer;
        this.oneConnection = oneConnection;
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

    /** Numbers the next frame to the peer, and returns its trailer. Of a brief one only the upper half is sent. */
    long nextTrailer(int frameBytes) {
        boolean brief = false;
        if (frameBytes <= TINY_FRAME_BYTES && oneConnection) {
            int distance = sent - lastTinySent;
            brief = distance >= 0 && distance < BRIEF_REACH;
            lastTinySent = sent;
        }
        return trailer(rank, sent++) | (brief ? (long) BRIEF << Integer.SIZE : 0);
    }

    /** Whether native code can tell the next message by its trailer alone. */
    boolean isInOrder() {
        return early.isEmpty();
    }

    /** The whole trailer of the message that is due. */
    long expectedTrailer() {
        return trailer(peer, expected);
    }

    /** Notes that native code has taken the message that was due. */
    void skip(int frameBytes) {
        lastTinyReceived = frameBytes <= TINY_FRAME_BYTES ? expected : lastTinyReceived;
        expected++;
    }

    /** Hands over a message's frame, and those that waited for it, or keeps it until its turn. */
    void accept(Memory message, int label, FrameHandler handler) {
        long frameBytes = message.size() - trailerBytes(label);
        int number = (label & BRIEF) != 0
                ? lastTinyReceived + (byte) ((label >> 1) - lastTinyReceived)
                : message.getInt(frameBytes);
        if (frameBytes <= TINY_FRAME_BYTES) {
            lastTinyReceived = number;
        }
        frame.wrap(message, 0, frameBytes);
        if (number != expected) {
            keep(number);
            return;
        }
        expected++;
        handler.onFrame(peer, frame);
        for (Memory kept; !early.isEmpty() && (kept = early.remove(expected)) != null; kept.free()) {
            expected++;
            handler.onFrame(peer, kept);
        }
    }

    void close() {
        for (Memory kept : early.values()) {
            kept.free();
        }
        early.clear();
    }

    private void keep(int number) {
        int lead = number - expected;
        if (lead < 0 || lead >= MAX_LEAD || early.containsKey(number)) {
            throw ErrorClass.INTERN.error(
                    "UCX delivered message %d of rank %d where message %d was due", number, peer, expected);
        }
        Memory copy = Memory.allocate(frame.size());
        HostCopy.copy(frame, 0, copy, 0, frame.size());
        early.put(number, copy);
    }

    private static long trailer(int sender, int number) {
        return (long) (sender << SENDER_SHIFT | (number & 0xFF) << 1) << Integer.SIZE | (number & 0xFFFFFFFFL);
    }

    private static int trailerBytes(int label) {
        return (label & BRIEF) != 0 ? Integer.BYTES : TRAILER_BYTES;
    }
}

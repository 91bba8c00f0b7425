package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.FrameHandler;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntConsumer;

/** Checks the messages that arrive, and hands their frames over in each peer's order. */
final class Arrivals implements AutoCloseable {
    /** Far more messages than the buffers of a network hold, so a number further ahead is corrupt. */
    private static final int MAX_LEAD = 1 << 20;

    private final IntConsumer greet;
    private final int[] expected;
    private final int[] lastTiny;
    private final Memory frame = new Memory();

    /** Copies of the messages that overtook another. Those are the short ones. */
    private final Map<Turn, Memory> early = new HashMap<>();

    private record Turn(int peer, int number) {}

    /** Takes what to do before a peer's first frame. */
    Arrivals(int ranks, IntConsumer greet) {
        this.greet = greet;
        this.expected = new int[ranks];
        this.lastTiny = new int[ranks];
    }

    void accept(Memory message, FrameHandler handler) {
        long bytes = message.size();
        int label = bytes < Integer.BYTES ? 0 : Envelope.label(message);
        long frameBytes = bytes - Envelope.bytes(Envelope.form(label));
        if (frameBytes < 0 || bytes > SendBuffers.BUFFER_BYTES) {
            throw ErrorClass.INTERN.error("UCX delivered a message of %d bytes, which no rank sends", bytes);
        }
        int peer = Envelope.sender(label);
        if (peer >= expected.length) {
            throw ErrorClass.INTERN.error("UCX delivered a message from rank %d in a job of %d", peer, expected.length);
        }
        int number = Envelope.number(message, label, lastTiny[peer]);
        if (frameBytes <= Envelope.TINY_FRAME_BYTES && Envelope.form(label) != Envelope.PARCEL) {
            lastTiny[peer] = number;
        }
        if (number != expected[peer]) {
            keep(new Turn(peer, number), message);
            return;
        }
        deliver(peer, label, message, handler);
        if (!early.isEmpty()) {
            deliverKept(peer, handler);
        }
    }

    @Override
    public void close() {
        early.values().forEach(Memory::free);
        early.clear();
    }

    private void deliver(int peer, int label, Memory message, FrameHandler handler) {
        if (expected[peer]++ == 0) {
            greet.accept(peer);
        }
        int form = Envelope.form(label);
        long frameBytes = message.size() - Envelope.bytes(form);
        if (form == Envelope.PARCEL) {
            unpack(peer, message, frameBytes, handler);
        } else {
            handler.onFrame(peer, frame.wrap(message, 0, frameBytes));
        }
    }

    private void unpack(int peer, Memory parcel, long end, FrameHandler handler) {
        for (long at = 0; at < end; ) {
            long room = end - at - Long.BYTES;
            long bytes = room < 0 ? -1 : parcel.getLong(at);
            if (bytes < 0 || bytes > room) {
                throw ErrorClass.INTERN.error("UCX delivered a frame of rank %d that exceeds its message", peer);
            }
            at += Envelope.entryBytes(frame.wrap(parcel, at + Long.BYTES, bytes));
            handler.onFrame(peer, frame);
        }
    }

    private void keep(Turn turn, Memory message) {
        int due = expected[turn.peer()];
        int lead = turn.number() - due;
        if (lead < 0 || lead >= MAX_LEAD || early.containsKey(turn)) {
            throw ErrorClass.INTERN.error(
                    "UCX delivered message %d of rank %d where message %d was due", turn.number(), turn.peer(), due);
        }
        Memory copy = Memory.allocate(message.size());
        HostCopy.copy(message, 0, copy, 0, message.size());
        early.put(turn, copy);
    }

    private void deliverKept(int peer, FrameHandler handler) {
        Memory message;
        while ((message = early.remove(new Turn(peer, expected[peer]))) != null) {
            deliver(peer, Envelope.label(message), message, handler);
            message.free();
        }
    }
}

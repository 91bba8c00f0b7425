package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.FrameHandler;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Checks the messages that arrive, and hands their frames over in each peer's order. None is copied to wait. */
final class Arrivals implements AutoCloseable {
    /** Far more frames than the buffers of a network hold, so a number further ahead is corrupt. */
    private static final int MAX_LEAD = 1 << 20;

    private final IntConsumer greet;
    private final LongConsumer release;
    private final int[] expected;
    private final @Nullable EarlyFrames[] early;
    private final Memory span = new Memory();

    /** Takes what to do before a peer's first frame, and the way to give up a kept message by its address. */
    Arrivals(int ranks, IntConsumer greet, LongConsumer release) {
        this.greet = greet;
        this.release = release;
        this.expected = new int[ranks];
        this.early = new EarlyFrames[ranks];
    }

    /** Returns true if the message overtook another, and so is kept until its turn. */
    boolean accept(long address, long bytes, FrameHandler handler) {
        if (bytes < Envelope.BYTES || bytes > SendBuffers.BUFFER_BYTES) {
            throw ErrorClass.INTERN.error("UCX delivered a message of %d bytes, which no rank sends", bytes);
        }
        span.wrapAddress(MemoryKind.NATIVE, address, bytes, null);
        int peer = span.getInt(Envelope.SENDER);
        int sequence = span.getInt(Envelope.SEQUENCE);
        if (peer < 0 || peer >= expected.length) {
            throw ErrorClass.INTERN.error("UCX delivered a message from rank %d in a job of %d", peer, expected.length);
        }
        if (sequence != expected[peer]) {
            keep(peer, sequence, address, (int) bytes);
            return true;
        }
        deliver(peer, address, bytes, handler);
        EarlyFrames waiting = early[peer];
        while (waiting != null && waiting.holds(expected[peer])) {
            int length = waiting.length(expected[peer]);
            long next = waiting.remove(expected[peer]);
            deliver(peer, next, length, handler);
            release.accept(next);
        }
        return false;
    }

    @Override
    public void close() {
        for (EarlyFrames waiting : early) {
            if (waiting != null) {
                waiting.clear(release);
            }
        }
    }

    private void deliver(int peer, long address, long bytes, FrameHandler handler) {
        if (expected[peer]++ == 0) {
            greet.accept(peer);
        }
        handler.onFrame(
                peer, span.wrapAddress(MemoryKind.NATIVE, address + Envelope.BYTES, bytes - Envelope.BYTES, null));
    }

    private void keep(int peer, int sequence, long address, int bytes) {
        EarlyFrames waiting = early[peer];
        if (waiting == null) {
            waiting = new EarlyFrames();
            early[peer] = waiting;
        }
        int lead = sequence - expected[peer];
        if (lead < 0 || lead >= MAX_LEAD || !waiting.add(expected[peer], lead, address, bytes)) {
            throw ErrorClass.INTERN.error(
                    "UCX delivered frame %d of rank %d where frame %d was due", sequence, peer, expected[peer]);
        }
    }
}

package io.rondo.protocol;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import java.util.ArrayList;
import java.util.List;

/**
 * Sends that complete at once because they go from a copy. The buffer that the user attaches only sets how much may be
 * in flight; the copies lie in native memory, from where they can take any protocol.
 */
final class BufferedSends {
    /** What MPI lets each message take beyond its data: the value of {@code MPI.BSEND_OVERHEAD}. */
    private static final int OVERHEAD = 128;

    private final PointToPoint p2p;
    private final List<Drain> drains = new ArrayList<>();
    private long capacity = -1;
    private long used;
    private int inFlight;

    BufferedSends(PointToPoint p2p) {
        this.p2p = p2p;
    }

    void attach(long bytes) {
        if (capacity >= 0) {
            throw ErrorClass.BUFFER.error("a buffer of %d bytes is already attached", capacity);
        }
        capacity = bytes;
    }

    /** Detaches the buffer, and returns what completes when the messages in it have left. */
    Operation detach() {
        capacity = -1;
        if (inFlight == 0) {
            return Finished.INSTANCE;
        }
        Drain drain = new Drain();
        drains.add(drain);
        return drain;
    }

    void send(Context context, int target, int tag, Payload data) {
        long bytes = data.bytes();
        requireRoom(bytes);
        Memory block = p2p.blocks().take(bytes);
        Payload copy = new Payload().set(block, 0, Layout.BYTE, bytes);
        Operation copying = p2p.copy(data, copy);
        while (!copying.isDone()) {
            p2p.progress().poll(); // Only a device takes time, and keeping the lock keeps the order of sends.
        }
        copying.release();
        used += bytes + OVERHEAD;
        inFlight++;
        if (p2p.send(context, target, tag, copy, SendMode.STANDARD) instanceof SendRequest send) {
            send.releaseThen(() -> retire(block, bytes));
        } else {
            retire(block, bytes);
        }
    }

    private void requireRoom(long bytes) {
        if (capacity < 0) {
            throw ErrorClass.BUFFER.error("a buffered send of %d bytes needs a buffer from MPI.attachBuffer", bytes);
        }
        // The overhead is asked of earlier messages only, so that a buffer of exactly one message's size serves.
        while (bytes > capacity - used) {
            // The news that earlier messages have left may stand behind any number of other frames.
            if (!p2p.progress().poll()) {
                throw ErrorClass.BUFFER.error(
                        "a buffered send of %d bytes does not fit the attached buffer of %d bytes, "
                                + "of which %d are in use",
                        bytes, capacity, used);
            }
        }
    }

    private void retire(Memory block, long bytes) {
        p2p.blocks().give(block);
        used -= bytes + OVERHEAD;
        if (--inFlight == 0) {
            drains.forEach(Drain::finish);
            drains.clear();
        }
    }

    private final class Drain extends Operation {
        void finish() {
            complete();
        }

        @Override
        public String describe() {
            return inFlight + " buffered sends to leave";
        }
    }
}

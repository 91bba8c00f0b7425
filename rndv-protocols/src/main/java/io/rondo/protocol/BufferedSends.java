package io.rondo.protocol;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The account of sends that complete at once because they go from a copy. The buffer that the user attaches only sets how
 * much may be in flight; the copies lie in native memory, from where they can take any protocol.
 */
public final class BufferedSends {
    /** What MPI lets each message take beyond its data: the value of {@code MPI.BSEND_OVERHEAD}. */
    private static final int OVERHEAD = 128;

    private final PointToPoint p2p;
    private final List<Drain> drains = new ArrayList<>();
    private long capacity = -1;
    private long used;

    BufferedSends(PointToPoint p2p) {
        this.p2p = p2p;
    }

    /** Allows buffered sends of this many bytes to be in flight. */
    public void attach(long bytes) {
        if (capacity >= 0) {
            throw ErrorClass.BUFFER.error("a buffer of %d bytes is already attached", capacity);
        }
        capacity = bytes;
    }

    /** Detaches the buffer, and returns what completes when the messages in it have left. */
    public Operation detach() {
        capacity = -1;
        return used == 0 ? Operation.DONE : new Drain().start();
    }

    /** The overhead is asked of earlier messages only, so that a buffer of exactly one message's size serves. */
    public boolean hasRoomFor(long bytes) {
        // The news that earlier messages have left may stand behind any number of other frames.
        while (capacity >= 0 && bytes > capacity - used && p2p.progress.poll()) {}
        return bytes <= capacity - used;
    }

    void reserve(long bytes) {
        if (capacity < 0) {
            throw ErrorClass.BUFFER.error("a buffered send of %d bytes needs a buffer from MPI.attachBuffer", bytes);
        } else if (!hasRoomFor(bytes)) {
            throw ErrorClass.BUFFER.error(
                    "a buffered send of %d bytes does not fit the attached buffer of %d bytes, of which %d are in use",
                    bytes, capacity, used);
        }
        used += bytes + OVERHEAD;
    }

    void retire(long bytes) {
        used -= bytes + OVERHEAD;
        while (used == 0 && !drains.isEmpty()) {
            drains.remove(0).finish();
        }
    }

    private final class Drain extends Operation {
        Operation start() {
            drains.add(this);
            return this;
        }

        void finish() {
            complete();
        }

        @Override
        public @Nullable RondoException deadEnd() {
            RondoException found = null;
            for (SendRequest send : p2p.sendIds.list()) {
                found = found == null && send.isBuffered() ? send.deadEnd() : found;
            }
            return found;
        }

        @Override
        public void giveUp(RondoException cause) {
            drains.remove(this);
            super.giveUp(cause);
        }

        @Override
        public String describe() {
            return "the buffered sends to leave";
        }
    }
}

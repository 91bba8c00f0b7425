package io.rondo.transport.cudaipc;

import io.rondo.cuda.DeviceRegion;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One copy, from its start to its end. Its {@link CopyEngine} reuses it. It holds no keys of its own, since a window of
 * messages would then not fit the processor's cache.
 */
final class IpcCopy {
    /** One side of the copy, as its engine reaches it. */
    static final class End {
        /** Null for this rank's own memory. */
        @Nullable
        Mapping mapping;

        long address;
    }

    final CopyEngine engine;
    final End from = new End();
    final End to = new End();
    long bytes;

    /** Of the launch that runs it here. */
    long ticket;

    // For a copy of this rank's own messages, and not one that it runs for another.
    private @Nullable Completion done;
    private @Nullable Memory own;
    private byte @Nullable [] theirs;
    private long skipped;
    private boolean outward;

    IpcCopy(CopyEngine engine) {
        this.engine = engine;
    }

    /** Makes it a copy between a span of ours and the place some bytes after the one that a peer's key names. */
    void between(Memory span, byte[] key, long offset, boolean fromSpan, Completion whenDone) {
        own = span;
        theirs = key;
        skipped = offset;
        outward = fromSpan;
        done = whenDone;
        bytes = span.size();
        (outward ? from : to).address = span.address();
    }

    boolean isForAnotherRank() {
        return done == null;
    }

    DeviceRegion ownRegion() {
        return DeviceRegion.of(Objects.requireNonNull(own));
    }

    End peerEnd() {
        return outward ? to : from;
    }

    IpcKey peerKey(IpcKey into) {
        return into.copy(Objects.requireNonNull(theirs), skipped);
    }

    /** Fills in the key of its source, or else of its target. */
    IpcKey key(boolean ofSource, int rank, IpcKey into) {
        return ofSource == outward ? into.describe(rank, Objects.requireNonNull(own)) : peerKey(into);
    }

    /** Forgets the message, and returns whom to tell of its end. */
    @Nullable
    Completion clear() {
        Completion whenDone = done;
        done = null;
        own = null;
        return whenDone;
    }
}

package io.rondo.protocol;

import io.rondo.match.QueueEntry;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that has come, whole, in part or as an offer, and has no receive yet. */
final class Arrival implements EagerTarget {
    final QueueEntry<Arrival> entry = new QueueEntry<>(this);
    int worldSource;
    int context;
    int source;
    int tag;
    long bytes;

    /** Holds the first {@link #filled} bytes. Null for an offer, whose bytes are still with the sender. */
    @Nullable
    Memory data;

    long filled;

    // For an offer.
    int sendId;
    int flags;

    final Key key = new Key();
    final QueueEntry<Arrival> offerEntry = new QueueEntry<>(this);

    /** The receive of our own that is bringing a bufferable offer into {@link #data}. */
    @Nullable
    ReceiveRequest buffering;

    /** The user's receive, if it came while that was under way. */
    @Nullable
    ReceiveRequest taker;

    Arrival start(Peer peer, int contextId, int sourceRank, int messageTag, long size) {
        worldSource = peer.rank;
        context = contextId;
        source = sourceRank;
        tag = messageTag;
        bytes = size;
        filled = 0;
        flags = 0;
        return this;
    }

    boolean isBufferable() {
        return (flags & Frames.BUFFERABLE) != 0;
    }

    @Override
    public boolean append(Memory from, long offset, long length) {
        Frames.require(length <= bytes - filled, "more data than was announced");
        HostCopy.copy(from, offset, Objects.requireNonNull(data), filled, length);
        filled += length;
        return filled == bytes;
    }

    String describe() {
        return bytes + " bytes from " + Words.rank(source, worldSource) + " with tag " + tag;
    }
}

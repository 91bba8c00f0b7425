package io.rondo.protocol;

import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.PeerClass;
import io.rondo.selection.ProtocolTable;
import io.rondo.selection.Route;
import io.rondo.transport.Endpoint;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import io.rondo.transport.cudaipc.Devices;
import org.jspecify.annotations.Nullable;

/** What this rank knows about its conversation with one other. Made on first contact. */
final class Peer {
    final int rank;
    final PeerClass peerClass;
    final Endpoint link;
    final Outbox outbox;
    final TrafficCounters.Counters counters;
    /** The most data that a SHORT frame can carry. */
    final int mostInFrame;

    /** The peer holds too many of our messages, so all new ones wait for their receives. */
    boolean pausedUs;

    /** We asked the same of it. */
    boolean pausedByUs;

    /** Where the peer's next receive buffer probably is, which a sender cannot know. */
    boolean receivesOnDevice;

    /** What takes the MORE frames of the eager message that is arriving. */
    @Nullable
    EagerTarget continuing;

    private final Route[] routes;
    private final Devices devices;

    /** What we last told the peer about where we receive. */
    private boolean hintedDevice;

    Peer(
            int rank,
            PeerClass peerClass,
            Endpoint link,
            Outbox outbox,
            ProtocolTable table,
            TrafficCounters traffic,
            Devices devices) {
        this.rank = rank;
        this.peerClass = peerClass;
        this.link = link;
        this.outbox = outbox;
        this.counters = traffic.with(rank, peerClass.transport());
        this.mostInFrame = link.maxFrameBytes() - Frames.HEADER;
        this.routes = table.routesTo(peerClass);
        this.devices = devices;
    }

    Route route(MemoryPair pair) {
        return routes[pair.ordinal()];
    }

    /** Tells the peer where we receive, if that has changed. */
    void hint(boolean onDevice) {
        if (onDevice != hintedDevice) {
            hintedDevice = onDevice;
            outbox.signal(Frames.MEMORY_HINT, 0, onDevice ? 1 : 0);
        }
    }

    /** The path through which a buffer of ours would be exposed. */
    @Nullable
    ZeroCopyPath pathToExpose(Memory local) {
        ZeroCopyPath onNode = local.onDevice() ? devices.pathTo(rank) : null;
        return onNode != null ? onNode : link.directPath();
    }

    /** The path on which a key of the peer's could be used with a buffer of ours; none for no key. */
    @Nullable
    ZeroCopyPath pathFor(Key key, Memory local) {
        if (!key.isPresent()) {
            return null;
        } else if (key.path() != TransportKind.CUDA_IPC) {
            return link.directPath();
        }
        // A rank with ordinary buffers must not be made to load CUDA.
        boolean knownToCuda = local.onDevice() || local.kind() == MemoryKind.PINNED;
        return knownToCuda ? devices.pathTo(rank) : devices.pageablePathTo(rank);
    }

    /** Answers a key that we will not use, if there is one. */
    void decline(Key key) {
        ZeroCopyPath path = link.directPath();
        if (key.isPresent() && path != null && path.kind() == key.path()) {
            path.decline(key.bytes());
        }
    }
}

package io.rondo.protocol;

import io.rondo.diagnostics.FlightEvents;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.PeerClass;
import io.rondo.selection.Protocol;
import io.rondo.selection.Route;
import io.rondo.transport.Endpoint;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What this rank knows about its conversation with one other. Made on first contact. */
final class Peer {
    private static final int PROTOCOLS = Protocol.values().length;

    final int rank;
    final PeerClass peerClass;
    final Endpoint endpoint;
    final SendQueue queue;

    /** Messages, each followed by their bytes, by {@link #counterOf}. The next two say where the eager ones are. */
    final long[] counters = new long[4 * PROTOCOLS * TransportKind.values().length];

    final int eagerSent;
    final int eagerReceived;

    /** The peer holds too many of our messages, so all new ones wait for their receives. */
    boolean pausedUs;

    /** Where the peer's next receive buffer probably is, which a sender cannot know. */
    boolean receivesOnDevice;

    /** What we last told the peer about where we receive. */
    boolean hintedDevice;

    /** The eager message whose EAGER_MORE frames are arriving. */
    @Nullable
    IncomingMessage arriving;

    /** For a process of another job, which may leave: the sends to it and the matched receives that are under way. */
    final @Nullable Set<Abandonable> transfers;

    /** Why nothing can be exchanged with it any more. */
    @Nullable
    RondoException loss;

    /** A send or a receive, which can be ended without its peer. */
    interface Abandonable {
        void abandon(RondoException cause);
    }

    private final PointToPoint p2p;
    private Route[] routes;
    private @Nullable Memory sendOutcomes;

    Peer(PointToPoint p2p, int rank, Endpoint endpoint) {
        this.p2p = p2p;
        this.rank = rank;
        this.endpoint = endpoint;
        peerClass = p2p.classOf(rank);
        transfers = p2p.processes.isForeign(rank) ? new HashSet<>() : null;
        queue = new SendQueue(p2p, endpoint);

        eagerSent = counterOf(true, peerClass.transport(), Protocol.EAGER);
        eagerReceived = counterOf(false, peerClass.transport(), Protocol.EAGER);
        updateRoutes();
    }

    Route route(MemoryPair pair) {
        return routes[pair.ordinal()];
    }

    /** Adds a send to the {@link #transfers}, or else fails it and returns false. */
    boolean enlist(Abandonable send) {
        if (loss != null) {
            send.abandon(loss);
        }
        return loss == null && transfers != null && transfers.add(send);
    }

    /** Whether nothing is under way with a process of another job. */
    boolean isIdle() {
        return transfers != null && transfers.isEmpty() && arriving == null && !queue.isBusy();
    }

    /** Starts afresh, since the link has been connected, or has been disconnected for this cause. */
    void reset(@Nullable RondoException cause) {
        loss = cause;
        if (cause != null && transfers != null) {
            queue.clear();
            List.copyOf(transfers).forEach(transfer -> transfer.abandon(cause));
            transfers.clear();
        }
        pausedUs = cause != null; // So that every send becomes a request, which fails.
        receivesOnDevice = false;
        hintedDevice = false;
        arriving = null;
        sendOutcomes = null;
        updateRoutes();
    }

    /** Takes a PAUSE or a MEMORY_HINT. */
    void onNews(int type, boolean value) {
        pausedUs = type == Frames.PAUSE ? value : pausedUs;
        receivesOnDevice = type == Frames.MEMORY_HINT ? value : receivesOnDevice;
        updateRoutes();
    }

    /** Looks up the routes, and tells the immediate path what it may send. */
    void updateRoutes() {
        routes = p2p.table.routesTo(peerClass);
        int most = Math.min(mostInOneFrame(route(MemoryPair.HH)), mostInOneFrame(route(MemoryPair.AH)));
        p2p.immediate.update(this, pausedUs || receivesOnDevice ? -1 : most);
    }

    /** The largest message that is eager on a route and fits one frame. */
    int mostInOneFrame(Route route) {
        int room = Math.min(route.fragmentBytes(), endpoint.maxFrameBytes() - Endpoint.HEADER_BYTES);
        return (int) Math.min(route.threshold() - 1, room);
    }

    void count(boolean sent, int tag, TransportKind transport, Protocol protocol, long bytes) {
        int index = counterOf(sent, transport, protocol);
        counters[index]++;
        counters[index + 1] += bytes;
        if (FlightEvents.isOn()) {
            FlightEvents.Message.record(p2p.processes.rank, rank, tag, sent, transport, protocol, bytes);
        }
    }

    /** Lists {@link #counters}, as those of one peer. */
    static void addFlowsTo(List<Flow> flows, int rank, long[] counters) {
        for (boolean sent : new boolean[] {true, false}) {
            for (TransportKind transport : TransportKind.values()) {
                for (Protocol protocol : Protocol.values()) {
                    int index = counterOf(sent, transport, protocol);
                    if (counters[index] > 0) {
                        flows.add(new Flow(rank, sent, transport, protocol, counters[index], counters[index + 1]));
                    }
                }
            }
        }
    }

    /** The words that hold the {@link SendOutcome}s of its sends. Only for a peer on this node. */
    Memory sendOutcomes() {
        if (sendOutcomes == null) {
            sendOutcomes = p2p.doorbells.of(rank).sendOutcomes();
        }
        return sendOutcomes;
    }

    /** Tells the peer where we receive, if that has changed. */
    void hint(boolean onDevice) {
        if (onDevice != hintedDevice) {
            hintedDevice = onDevice;
            queue.sendControl(Frames.MEMORY_HINT, 0, onDevice ? 1 : 0);
        }
    }

    /** The path through which a buffer of ours would be exposed. */
    @Nullable
    ZeroCopyPath pathToExpose(Memory local) {
        ZeroCopyPath onNode = local.onDevice() ? p2p.devices.pathTo(rank) : null;
        return onNode != null ? onNode : endpoint.zeroCopyPath();
    }

    /** The path on which a key of the peer's could be used with a buffer of ours; none for no key. */
    @Nullable
    ZeroCopyPath pathFor(RemoteKey key, Memory local) {
        if (!key.present) {
            return null;
        } else if (key.transport != TransportKind.CUDA_IPC) {
            return endpoint.zeroCopyPath();
        }
        // A rank with ordinary buffers must not be made to load CUDA.
        boolean knownToCuda = local.onDevice() || local.kind() == MemoryKind.PINNED;
        return knownToCuda ? p2p.devices.pathTo(rank) : p2p.devices.pageablePathTo(rank);
    }

    /** Every path but the endpoint's own goes through the GPU. */
    @SuppressWarnings("ReferenceEquality")
    TransportKind transportOf(ZeroCopyPath path) {
        return path == endpoint.zeroCopyPath() ? peerClass.transport() : TransportKind.CUDA_IPC;
    }

    /** Answers a key that we will not use, if there is one. */
    void decline(RemoteKey key) {
        ZeroCopyPath path = endpoint.zeroCopyPath();
        if (key.present && path != null && key.transport == peerClass.transport()) {
            path.decline(key.bytes);
        }
        key.present = false;
    }

    private static int counterOf(boolean sent, TransportKind transport, Protocol protocol) {
        return 4 * (transport.ordinal() * PROTOCOLS + protocol.ordinal()) + (sent ? 0 : 2);
    }
}

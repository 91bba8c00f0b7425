package io.rondo.transport.cudaipc;

import java.util.ArrayDeque;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands this rank's copies to the lowest rank on the same GPU that is inside the library, and takes back those that it
 * lets wait. A GPU serves processes by turns, and each change of turn costs about ten small launches. A batch costs both
 * ranks several cache misses, so all copies between two polls make one.
 */
final class OffloadClient {
    /** About what it costs to run a copy here instead, and more than it takes to wake a sleeping rank. */
    static final long PATIENCE_NANOS = 200_000;

    private static final int MOST_POLLS_IN_A_BURST = 4;

    /** About as long as a launch takes. */
    private static final int MOST_POLLS_FOR_A_BATCH = 40;

    private final MappingCache cache;
    private final NodePeers peers;
    private final ExportCache exports;
    private final LongSupplier nanoClock;
    private final OffloadQueue queue = new OffloadQueue(null);
    private final IpcKey local = new IpcKey();
    private final ArrayDeque<IpcCopy> unposted = new ArrayDeque<>();

    /** The copies of the batches in the queue. */
    private final ArrayDeque<IpcCopy> posted = new ArrayDeque<>();

    private int submittedSincePoll;
    private int pollsInBurst;
    private int pollsForBatch;
    private boolean heldBack;
    private long timedBatch;
    private long timedSince;

    /** Also makes this rank a server for those above it. */
    OffloadClient(MappingCache cache, NodePeers peers, ExportCache exports, LongSupplier nanoClock) {
        this.cache = cache;
        this.peers = peers;
        this.exports = exports;
        this.nanoClock = nanoClock;
        peers.own.post(NodePeers.OFFLOAD_QUEUE, queue.handle());
        peers.own.startServing(cache.gpu);
    }

    /** Takes a copy that is ready; false if it is to run here. */
    @SuppressWarnings("ReferenceEquality")
    boolean trySubmit(IpcCopy copy) {
        submittedSincePoll++;
        // One look for a server is enough for a batch, since posting it looks again.
        if ((unposted.isEmpty() && findServer() == null)
                || copy.cache != cache
                || copy.remote.slot == IpcKey.NOT_EXPORTED) {
            return false;
        }
        copy.slot = exports.slotOf(copy.region, copy.address + copy.bytes);
        if (copy.slot == IpcKey.NOT_EXPORTED) {
            return false;
        }
        unposted.addLast(copy);
        NodePeers.Peer server = unposted.size() == 2 ? findServer() : null;
        if (server != null) {
            server.setAwaitsBatch(true);
        }
        return true;
    }

    /** Whether more copies of this rank's own will probably follow at once. To be asked once in each poll. */
    boolean isInBurst() {
        pollsInBurst = submittedSincePoll > 1 && pollsInBurst < MOST_POLLS_IN_A_BURST ? pollsInBurst + 1 : 0;
        submittedSincePoll = 0;
        return pollsInBurst > 0;
    }

    /** Keeps this rank's own copies back for a moment if another's are coming, so that one launch serves both. */
    void awaitAnnouncedBatch() {
        if (!cache.stream.hasQueued() || !peers.own.awaitsBatch()) {
            pollsForBatch = 0;
        } else if (++pollsForBatch <= MOST_POLLS_FOR_A_BATCH) {
            cache.stream.linger();
        } else {
            peers.own.setAwaitsBatch(false);
        }
    }

    boolean poll() {
        boolean any = false;
        while (!queue.isEmpty() && settleOldest()) {
            any = true;
        }
        // The first message of a burst often comes in a poll of its own, and is not worth a launch of its own.
        boolean mayGrow = unposted.size() == 1 && !heldBack;
        heldBack = mayGrow;
        return mayGrow || (!unposted.isEmpty() && post(findServer())) || any;
    }

    boolean isPending() {
        return !posted.isEmpty() || !unposted.isEmpty();
    }

    void close() {
        queue.close();
    }

    private NodePeers.@Nullable Peer findServer() {
        for (int index = 0; index < peers.own.index; index++) {
            if (peers.get(index).serves()) {
                return peers.get(index);
            }
        }
        return null;
    }

    private boolean post(NodePeers.@Nullable Peer server) {
        boolean any = server == null || queue.hasRoom();
        while (server == null && !unposted.isEmpty()) {
            unposted.removeFirst().run();
        }
        while (server != null && !unposted.isEmpty() && queue.hasRoom()) {
            do {
                IpcCopy copy = unposted.removeFirst();
                local.describe(peers.own.rank, copy.region, copy.address);
                local.slot = copy.slot;
                queue.add(copy.isSource ? local : copy.remote, copy.isSource ? copy.remote : local, copy.bytes);
                posted.addLast(copy);
            } while (!unposted.isEmpty() && queue.hasRoom());
            queue.post(server.index, server.servingContext);
            server.call(NodePeers.OFFLOAD_QUEUE);
        }
        return any;
    }

    /** Returns whether the oldest batch has left the queue. */
    private boolean settleOldest() {
        int phase = queue.phase();
        NodePeers.Peer server = peers.get(queue.server);
        if (phase == OffloadQueue.ACCEPTED && queue.hasEnded(server.servingFlags())) {
            for (int left = queue.remove(); left > 0; left--) {
                posted.removeFirst().finish();
            }
        } else if (phase == OffloadQueue.RETURNED) {
            for (int left = queue.remove(); left > 0; left--) {
                posted.removeFirst().run();
            }
        } else if (phase == OffloadQueue.POSTED && hasWaitedInVain(server) && queue.take(OffloadQueue.RETURNED)) {
            server.markAway();
            for (int left = queue.remove(); left > 0; left--) {
                unposted.addLast(posted.removeFirst());
            }
        } else {
            return false;
        }
        return true;
    }

    private boolean hasWaitedInVain(NodePeers.Peer server) {
        long now = nanoClock.getAsLong();
        if (timedBatch != queue.current) {
            timedBatch = queue.current;
            timedSince = now;
        }
        return now - timedSince >= PATIENCE_NANOS || !server.serves();
    }
}

package io.rondo.transport.cudaipc;

import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.GpuContext;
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

    private final GpuContext gpu;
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
    private long timedBatch;
    private long timedSince;

    /** Also makes this rank a server for those above it. */
    OffloadClient(GpuContext gpu, NodePeers peers, ExportCache exports, LongSupplier nanoClock) {
        this.gpu = gpu;
        this.peers = peers;
        this.exports = exports;
        this.nanoClock = nanoClock;
        peers.own().post(NodePeers.Shared.OFFLOAD_QUEUE, queue.handle());
        peers.own().startServing(gpu);
    }

    /** Takes a copy that is ready; false if it is to run here. A lone one goes at once, since this rank may now leave. */
    boolean trySubmit(IpcCopy copy) {
        submittedSincePoll++;
        DeviceRegion region = copy.region();
        if (findServer() == null || !region.gpu().equals(gpu) || !copy.remote.isShared()) {
            return false;
        }
        copy.localSlot = exports.slotOf(region);
        if (copy.localSlot == IpcKey.NOT_EXPORTED) {
            return false;
        }
        unposted.addLast(copy);
        if (posted.isEmpty()) {
            post();
        }
        return true;
    }

    /** Whether more copies of this rank's own will probably follow at once. To be asked once in each poll. */
    boolean isInBurst() {
        pollsInBurst = submittedSincePoll > 1 && pollsInBurst < MOST_POLLS_IN_A_BURST ? pollsInBurst + 1 : 0;
        submittedSincePoll = 0;
        return pollsInBurst > 0;
    }

    boolean poll() {
        boolean any = false;
        while (!queue.isEmpty() && settleOldest()) {
            any = true;
        }
        return (!unposted.isEmpty() && post()) || any;
    }

    boolean isPending() {
        return !posted.isEmpty() || !unposted.isEmpty();
    }

    void close() {
        queue.close();
    }

    private NodePeers.@Nullable Peer findServer() {
        for (int index = 0; index < peers.own().index; index++) {
            if (peers.get(index).serves()) {
                return peers.get(index);
            }
        }
        return null;
    }

    private boolean post() {
        int before = unposted.size();
        NodePeers.Peer server = findServer();
        while (server == null && !unposted.isEmpty()) {
            unposted.removeFirst().run();
        }
        while (server != null && !unposted.isEmpty() && queue.hasRoom()) {
            while (!unposted.isEmpty() && queue.hasRoom()) {
                IpcCopy copy = unposted.removeFirst();
                local.describe(peers.own().rank, copy.region(), copy.local.address()).slot = copy.localSlot;
                queue.add(copy.outward ? local : copy.remote, copy.outward ? copy.remote : local, copy.local.size());
                posted.addLast(copy);
            }
            queue.post(server, server.servingContext());
        }
        return unposted.size() < before;
    }

    /** Returns whether the oldest batch has left the queue. */
    private boolean settleOldest() {
        NodePeers.Peer server = peers.get(queue.server());
        int phase = queue.phase();
        if (phase == OffloadQueue.ACCEPTED && server.servingFlags().lastFinishedLaunch() >= queue.launch()) {
            for (int left = queue.remove(); left > 0; left--) {
                posted.removeFirst().finish();
            }
        } else if (phase == OffloadQueue.RETURNED) {
            for (int left = queue.remove(); left > 0; left--) {
                posted.removeFirst().run();
            }
        } else if (phase == OffloadQueue.POSTED
                && hasWaitedInVain(server)
                && queue.take(server.index, OffloadQueue.RETURNED)) {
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
        if (timedBatch != queue.number()) {
            timedBatch = queue.number();
            timedSince = now;
        }
        return now - timedSince >= PATIENCE_NANOS || !server.serves();
    }
}

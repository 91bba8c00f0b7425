package io.rondo.transport.cudaipc;

import io.rondo.cuda.GpuFlags;
import java.util.ArrayDeque;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands this rank's transfers to a lower rank on the same GPU, and takes back those that it lets wait. A job costs both
 * ranks several cache misses, so all transfers between two polls make one.
 */
final class OffloadClient {
    /** About what it costs to run a copy here instead, and more than it takes to wake a sleeping rank. */
    static final long PATIENCE_NANOS = 200_000;

    private final CopyEngine engine;
    private final OffloadQueue board;
    private final NodePeers members;
    private final int index;
    private final UUID device;
    private final PeerFlags peerSignals;
    private final @Nullable GpuFlags[] signalsByServer;
    private final LongSupplier nanoClock;
    private final Consumer<IpcCopy> finish;

    private final ArrayDeque<IpcCopy> unposted = new ArrayDeque<>();

    /** The transfers of the jobs from {@link #oldest} on; and by slot, how many each has and whom it was posted for. */
    private final ArrayDeque<IpcCopy> posted = new ArrayDeque<>();

    private final int[] sizes = new int[OffloadQueue.SLOTS];
    private final int[] servers = new int[OffloadQueue.SLOTS];

    private long oldest = 1;
    private long next = 1;
    private long timedJob;
    private long timedSince;

    OffloadClient(CopyEngine engine, OffloadQueue board, NodePeers members, PeerFlags signals, LongSupplier nanoClock) {
        this.engine = engine;
        this.board = board;
        this.members = members;
        this.index = members.ownIndex();
        this.device = engine.gpu().device().uuid();
        this.peerSignals = signals;
        this.signalsByServer = new GpuFlags[index];
        this.nanoClock = nanoClock;
        this.finish = engine::finish;
    }

    /** A lone transfer goes at once, since this rank may now leave the library. */
    void submit(IpcCopy transfer) {
        unposted.addLast(transfer);
        if (posted.isEmpty()) {
            post();
        }
    }

    boolean poll() {
        long before = oldest + next;
        boolean settled = true;
        while (settled && oldest < next) {
            settled = settleOldest();
        }
        if (!unposted.isEmpty()) {
            post();
        }
        return oldest + next != before;
    }

    boolean isBusy() {
        return !posted.isEmpty();
    }

    private void post() {
        int server = 0;
        while (server < index && !members.get(server).serves(device)) {
            server++;
        }
        while (server == index && !unposted.isEmpty()) {
            engine.run(unposted.removeFirst());
        }
        while (!unposted.isEmpty() && next - oldest < OffloadQueue.SLOTS) {
            postJob(server);
        }
    }

    private void postJob(int server) {
        int size = Math.min(unposted.size(), OffloadQueue.JOB_TRANSFERS);
        for (int i = 0; i < size; i++) {
            posted.addLast(unposted.removeFirst());
            board.write(next, i, posted.getLast(), members.ownRank());
        }
        sizes[slot(next)] = size;
        servers[slot(next)] = server;
        board.post(next++, server, size);
        members.get(server).call(NodePeer.Errand.BOARD, index);
    }

    /** Returns whether the oldest job has left the board. */
    private boolean settleOldest() {
        int server = servers[slot(oldest)];
        int phase = board.phase(oldest);
        if (phase == OffloadQueue.ACCEPTED && signalsOf(server).finishedTicket() >= board.ticket(oldest)) {
            removeOldest(finish);
        } else if (phase == OffloadQueue.RETURNED) {
            removeOldest(engine::run);
        } else if (phase == OffloadQueue.POSTED
                && hasWaitedInVain(server)
                && board.take(oldest, server, OffloadQueue.RETURNED)) {
            members.get(server).markAway();
            removeOldest(unposted::addLast);
        } else {
            return false;
        }
        return true;
    }

    private boolean hasWaitedInVain(int server) {
        long now = nanoClock.getAsLong();
        if (timedJob != oldest) {
            timedJob = oldest;
            timedSince = now;
        }
        return now - timedSince >= PATIENCE_NANOS || !members.get(server).serves(device);
    }

    private void removeOldest(Consumer<IpcCopy> taker) {
        for (int left = sizes[slot(oldest)]; left > 0; left--) {
            taker.accept(posted.removeFirst());
        }
        oldest++;
    }

    private GpuFlags signalsOf(int server) {
        GpuFlags signals = signalsByServer[server];
        if (signals == null) {
            signals = peerSignals.of(members.get(server).signals());
            signalsByServer[server] = signals;
        }
        return signals;
    }

    private static int slot(long job) {
        return (int) (job % OffloadQueue.SLOTS);
    }
}

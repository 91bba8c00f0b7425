package io.rondo.transport.cudaipc;

import io.rondo.cuda.Signals;
import java.util.ArrayDeque;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands this rank's transfers to a lower rank on the same GPU, and takes back those that it lets wait. A job costs both
 * ranks several cache misses, so all transfers between two polls make one.
 */
final class Poster {
    /** About what it costs to run a copy here instead, and more than it takes to wake a sleeping rank. */
    static final long PATIENCE_NANOS = 200_000;

    private final Engine engine;
    private final Board board;
    private final Members members;
    private final int index;
    private final UUID device;
    private final PeerSignals peerSignals;
    private final @Nullable Signals[] signalsByServer;
    private final LongSupplier nanoClock;
    private final Consumer<Transfer> finish;

    private final ArrayDeque<Transfer> unposted = new ArrayDeque<>();

    /** The transfers of the jobs from {@link #oldest} on; and by slot, how many each has and whom it was posted for. */
    private final ArrayDeque<Transfer> posted = new ArrayDeque<>();

    private final int[] sizes = new int[Board.SLOTS];
    private final int[] servers = new int[Board.SLOTS];

    private long oldest = 1;
    private long next = 1;
    private long timedJob;
    private long timedSince;

    Poster(Engine engine, Board board, Members members, PeerSignals signals, LongSupplier nanoClock) {
        this.engine = engine;
        this.board = board;
        this.members = members;
        this.index = members.ownIndex();
        this.device = engine.gpu().device().uuid();
        this.peerSignals = signals;
        this.signalsByServer = new Signals[index];
        this.nanoClock = nanoClock;
        this.finish = engine::finish;
    }

    /** A lone transfer goes at once, since this rank may now leave the library. */
    void submit(Transfer transfer) {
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
        while (!unposted.isEmpty() && next - oldest < Board.SLOTS) {
            postJob(server);
        }
    }

    private void postJob(int server) {
        int size = Math.min(unposted.size(), Board.JOB_TRANSFERS);
        for (int i = 0; i < size; i++) {
            posted.addLast(unposted.removeFirst());
            board.write(next, i, posted.getLast(), members.ownRank());
        }
        sizes[slot(next)] = size;
        servers[slot(next)] = server;
        board.post(next++, server, size);
        members.get(server).call(Member.Errand.BOARD, index);
    }

    /** Returns whether the oldest job has left the board. */
    private boolean settleOldest() {
        int server = servers[slot(oldest)];
        int phase = board.phase(oldest);
        if (phase == Board.ACCEPTED && signalsOf(server).finishedTicket() >= board.ticket(oldest)) {
            removeOldest(finish);
        } else if (phase == Board.RETURNED) {
            removeOldest(engine::run);
        } else if (phase == Board.POSTED && hasWaitedInVain(server) && board.take(oldest, server, Board.RETURNED)) {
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

    private void removeOldest(Consumer<Transfer> taker) {
        for (int left = sizes[slot(oldest)]; left > 0; left--) {
            taker.accept(posted.removeFirst());
        }
        oldest++;
    }

    private Signals signalsOf(int server) {
        Signals signals = signalsByServer[server];
        if (signals == null) {
            signals = peerSignals.of(members.get(server).signals());
            signalsByServer[server] = signals;
        }
        return signals;
    }

    private static int slot(long job) {
        return (int) (job % Board.SLOTS);
    }
}

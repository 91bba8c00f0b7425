package io.rondo.transport.cudaipc;

import io.rondo.cuda.Signals;
import java.util.ArrayDeque;
import java.util.UUID;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Hands this rank's transfers to a lower rank on the same GPU, and takes back those that it lets wait. */
final class Poster {
    /** About what it costs to run a copy here instead, and more than it takes to wake a sleeping rank. */
    static final long PATIENCE_NANOS = 200_000;

    private final Engine engine;
    private final Board board;
    private final Member[] members;
    private final int index;
    private final UUID device;
    private final PeerSignals peerSignals;
    private final @Nullable Signals[] signalsByServer;
    private final LongSupplier nanoClock;

    /** The jobs from {@link #oldest} on, and by slot whom each was posted for. */
    private final ArrayDeque<Transfer> posted = new ArrayDeque<>();

    private final int[] servers = new int[Board.SLOTS];

    /** Transfers that found the board full. */
    private final ArrayDeque<Transfer> backlog = new ArrayDeque<>();

    private long oldest = 1;
    private long timedJob;
    private long timedSince;

    Poster(Engine engine, Board board, Member[] members, int index, PeerSignals signals, LongSupplier nanoClock) {
        this.engine = engine;
        this.board = board;
        this.members = members;
        this.index = index;
        this.device = engine.gpu().device().uuid();
        this.peerSignals = signals;
        this.signalsByServer = new Signals[index];
        this.nanoClock = nanoClock;
    }

    void submit(Transfer transfer) {
        int server = 0;
        while (server < index && !members[server].serves(device)) {
            server++;
        }
        if (server == index) {
            engine.run(transfer);
        } else if (posted.size() == Board.SLOTS) {
            backlog.addLast(transfer);
        } else {
            long job = oldest + posted.size();
            posted.addLast(transfer);
            servers[(int) (job % Board.SLOTS)] = server;
            board.post(job, server, transfer);
            members[server].call(index);
        }
    }

    boolean poll() {
        long before = oldest;
        while (!posted.isEmpty() && settleOldest()) {
            if (!backlog.isEmpty()) {
                submitBacklog();
            }
        }
        return oldest != before;
    }

    boolean isBusy() {
        return !posted.isEmpty();
    }

    private void submitBacklog() {
        while (!backlog.isEmpty() && posted.size() < Board.SLOTS) {
            submit(backlog.removeFirst());
        }
    }

    /** Returns whether the oldest job has left the board. */
    private boolean settleOldest() {
        int server = servers[(int) (oldest % Board.SLOTS)];
        int phase = board.phase(oldest);
        if (phase == Board.ACCEPTED && signalsOf(server).finishedTicket() >= board.ticket(oldest)) {
            engine.finish(removeOldest());
        } else if (phase == Board.RETURNED) {
            engine.run(removeOldest());
        } else if (phase == Board.POSTED && hasWaitedInVain(server) && board.take(oldest, server, Board.RETURNED)) {
            members[server].markAway();
            submit(removeOldest());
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
        return now - timedSince >= PATIENCE_NANOS || !members[server].serves(device);
    }

    private Transfer removeOldest() {
        oldest++;
        return posted.removeFirst();
    }

    private Signals signalsOf(int server) {
        Signals signals = signalsByServer[server];
        if (signals == null) {
            signals = peerSignals.of(members[server].signals());
            signalsByServer[server] = signals;
        }
        return signals;
    }
}

package io.rondo.transport.cudaipc;

import java.util.function.LongSupplier;

/**
 * This rank among those that share its GPU. The GPU serves processes by turns, and each change of turn costs about ten
 * small copies. So each rank hands its copies to the lowest of them that is inside the library, and runs those of the
 * ranks above it.
 */
final class Team {
    private static final int MOST_POLLS_PUT_OFF = 4;

    private final Engine engine;
    private final Member own;
    private final Board board = Board.create();
    private final Poster poster;
    private final Server server;
    private int submitted;
    private int putOff;

    Team(Members members, Engine engine, PeerSignals signals, LongSupplier nanoClock) {
        this.engine = engine;
        this.own = members.own();
        this.poster = new Poster(engine, board, members, signals, nanoClock);
        this.server = new Server(engine, members);
        own.join(engine.gpu(), board);
    }

    /** Has the best rank run a mappable transfer, which may be this one; false if it lies in another context. */
    boolean submit(Transfer transfer) {
        if (!transfer.engine.equals(engine)) {
            return false;
        }
        submitted++;
        poster.submit(transfer);
        return true;
    }

    boolean poll() {
        // A claimed job must be launched at once, so claiming waits for the end of a burst of our own.
        boolean inBurst = submitted > 1 && putOff++ < MOST_POLLS_PUT_OFF;
        submitted = 0;
        if (inBurst) {
            poster.poll();
            return true;
        }
        putOff = 0;
        boolean served = server.poll();
        return poster.poll() || served;
    }

    boolean isBusy() {
        return poster.isBusy();
    }

    void close() {
        own.leave();
        server.close();
        board.close();
    }
}

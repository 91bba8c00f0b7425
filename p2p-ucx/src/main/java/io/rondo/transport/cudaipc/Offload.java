package io.rondo.transport.cudaipc;

import java.util.function.LongSupplier;

/**
 * This rank among those that share its GPU. The GPU serves processes by turns, and each change of turn costs about ten
 * small copies. So each rank hands its copies to the lowest of them that is inside the library, and runs those of the
 * ranks above it.
 */
final class Offload {
    private static final int MOST_POLLS_PUT_OFF = 4;

    private final CopyEngine engine;
    private final NodePeer own;
    private final OffloadQueue board = OffloadQueue.create();
    private final OffloadClient poster;
    private final OffloadServer server;
    private int submitted;
    private int putOff;

    Offload(NodePeers members, CopyEngine engine, PeerFlags signals, LongSupplier nanoClock) {
        this.engine = engine;
        this.own = members.own();
        this.poster = new OffloadClient(engine, board, members, signals, nanoClock);
        this.server = new OffloadServer(engine, members);
        own.join(engine.gpu(), board);
    }

    /** Has the best rank run a mappable transfer, which may be this one; false if it lies in another context. */
    boolean submit(IpcCopy transfer) {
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

package io.rondo.transport.cudaipc;

import io.rondo.diagnostics.RondoException;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Runs the jobs that higher ranks on the same GPU post for this one. A job is launched in the poll that claims it, and
 * its poster then follows the GPU directly, so this rank may leave the library at any time.
 */
final class OffloadServer {
    private final CopyEngine engine;
    private final NodePeers members;
    private final int index;
    private final NodePeer own;
    private final @Nullable OffloadQueue[] boards;
    private final long[] nextJobs;
    private final ArrayDeque<IpcCopy> reached = new ArrayDeque<>();

    OffloadServer(CopyEngine engine, NodePeers members) {
        this.engine = engine;
        this.members = members;
        this.index = members.ownIndex();
        this.own = members.own();
        this.boards = new OffloadQueue[members.size()];
        this.nextJobs = new long[members.size()];
        Arrays.fill(nextJobs, 1);
    }

    boolean poll() {
        own.markBack();
        long callers = own.takeCallers(NodePeer.Errand.BOARD);
        if (callers == 0) {
            return false;
        }
        if (!engine.gpu().isAlive()) {
            own.leave();
            return false;
        }
        serveCallers(callers);
        engine.gpu().copyStream().flush();
        return true;
    }

    private void serveCallers(long callers) {
        for (int poster = index + 1; poster < members.size(); poster++) {
            OffloadQueue board = (callers & NodePeer.bit(poster)) == 0 ? null : boardOf(poster);
            if (board != null) {
                nextJobs[poster] = serve(board, nextJobs[poster]);
            }
        }
    }

    void close() {
        for (OffloadQueue board : boards) {
            if (board != null) {
                board.close();
            }
        }
    }

    /** Returns the first job that is not posted yet. */
    private long serve(OffloadQueue board, long first) {
        long job = first;
        for (long occupant = board.occupant(job); occupant >= job; occupant = board.occupant(job)) {
            if (board.take(job, index, OffloadQueue.CLAIMED)) {
                run(board, job);
            }
            job = Math.max(job, occupant - OffloadQueue.SLOTS) + 1;
        }
        return job;
    }

    private void run(OffloadQueue board, long job) {
        if (!reachAll(board, job)) {
            while (!reached.isEmpty()) {
                engine.recycle(reached.removeFirst());
            }
            board.refuse(job, index);
            return;
        }
        while (!reached.isEmpty()) {
            engine.run(reached.removeFirst());
        }
        board.accept(job, index, engine.gpu().copyStream().ticket());
    }

    private boolean reachAll(OffloadQueue board, long job) {
        for (int i = 0, count = board.count(job); i < count; i++) {
            IpcCopy transfer = engine.newTransfer();
            reached.addLast(transfer);
            transfer.bytes = board.bytes(job, i);
            if (!engine.reach(board.key(job, i, true), transfer.from)
                    || !engine.reach(board.key(job, i, false), transfer.to)) {
                return false;
            }
        }
        return true;
    }

    private @Nullable OffloadQueue boardOf(int poster) {
        if (boards[poster] == null && members.get(poster).hasJoined()) {
            try {
                boards[poster] = OffloadQueue.open(members.get(poster).board());
            } catch (RondoException e) {
                // The poster has run the job itself and is finalizing. If not, it will take the job back.
                return null;
            }
        }
        return boards[poster];
    }
}

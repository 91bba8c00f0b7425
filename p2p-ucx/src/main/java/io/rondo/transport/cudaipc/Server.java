package io.rondo.transport.cudaipc;

import io.rondo.diagnostics.RondoException;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Runs the jobs that higher ranks on the same GPU post for this one. A job is launched in the poll that claims it, and
 * its poster then follows the GPU directly, so this rank may leave the library at any time.
 */
final class Server {
    private final Engine engine;
    private final Members members;
    private final int index;
    private final Member own;
    private final @Nullable Board[] boards;
    private final long[] nextJobs;
    private final ArrayDeque<Transfer> reached = new ArrayDeque<>();

    Server(Engine engine, Members members) {
        this.engine = engine;
        this.members = members;
        this.index = members.ownIndex();
        this.own = members.own();
        this.boards = new Board[members.size()];
        this.nextJobs = new long[members.size()];
        Arrays.fill(nextJobs, 1);
    }

    boolean poll() {
        own.markBack();
        long callers = own.takeCallers(Member.Errand.BOARD);
        if (callers == 0) {
            return false;
        }
        if (!engine.gpu().isAlive()) {
            own.leave();
            return false;
        }
        serveCallers(callers);
        engine.gpu().lane().flush();
        return true;
    }

    private void serveCallers(long callers) {
        for (int poster = index + 1; poster < members.size(); poster++) {
            Board board = (callers & Member.bit(poster)) == 0 ? null : boardOf(poster);
            if (board != null) {
                nextJobs[poster] = serve(board, nextJobs[poster]);
            }
        }
    }

    void close() {
        for (Board board : boards) {
            if (board != null) {
                board.close();
            }
        }
    }

    /** Returns the first job that is not posted yet. */
    private long serve(Board board, long first) {
        long job = first;
        for (long occupant = board.occupant(job); occupant >= job; occupant = board.occupant(job)) {
            if (board.take(job, index, Board.CLAIMED)) {
                run(board, job);
            }
            job = Math.max(job, occupant - Board.SLOTS) + 1;
        }
        return job;
    }

    private void run(Board board, long job) {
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
        board.accept(job, index, engine.gpu().lane().ticket());
    }

    private boolean reachAll(Board board, long job) {
        for (int i = 0, count = board.count(job); i < count; i++) {
            Transfer transfer = engine.newTransfer();
            reached.addLast(transfer);
            transfer.bytes = board.bytes(job, i);
            if (!engine.reach(board.key(job, i, true), transfer.from)
                    || !engine.reach(board.key(job, i, false), transfer.to)) {
                return false;
            }
        }
        return true;
    }

    private @Nullable Board boardOf(int poster) {
        if (boards[poster] == null && members.get(poster).hasJoined()) {
            try {
                boards[poster] = Board.open(members.get(poster).board());
            } catch (RondoException e) {
                // The poster has run the job itself and is finalizing. If not, it will take the job back.
                return null;
            }
        }
        return boards[poster];
    }
}

package io.rondo.transport.cudaipc;

import io.rondo.diagnostics.RondoException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Runs the jobs that higher ranks on the same GPU post for this one. A job is launched in the poll that claims it, and
 * its poster then follows the GPU directly, so this rank may leave the library at any time.
 */
final class Server {
    private final Engine engine;
    private final Member[] members;
    private final int index;
    private final Member own;
    private final @Nullable Board[] boards;
    private final long[] nextJobs;

    Server(Engine engine, Member[] members, int index) {
        this.engine = engine;
        this.members = members;
        this.index = index;
        this.own = members[index];
        this.boards = new Board[members.length];
        this.nextJobs = new long[members.length];
        Arrays.fill(nextJobs, 1);
    }

    boolean poll() {
        own.markBack();
        long callers = own.takeCallers();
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
        for (int poster = index + 1; poster < members.length; poster++) {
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
        Transfer transfer = engine.newTransfer();
        board.read(job, transfer);
        if (engine.reach(transfer)) {
            engine.run(transfer);
            board.accept(job, index, transfer.ticket);
        } else {
            board.refuse(job, index);
        }
    }

    private @Nullable Board boardOf(int poster) {
        if (boards[poster] == null && members[poster].hasJoined()) {
            try {
                boards[poster] = Board.open(members[poster].board());
            } catch (RondoException e) {
                // The poster has run the job itself and is finalizing. If not, it will take the job back.
                return null;
            }
        }
        return boards[poster];
    }
}

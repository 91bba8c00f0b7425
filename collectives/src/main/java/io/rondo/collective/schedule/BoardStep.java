package io.rondo.collective.schedule;

import io.rondo.collective.node.Board;
import io.rondo.collective.node.Rounds;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;

/**
 * A whole shared-memory algorithm as one step. It is a series of rounds, numbered from 0 here. In each, a rank writes
 * what it has to say, posts it, waits for the posts that it needs, and reads them. What was posted in one round stays
 * readable while the next is written.
 */
public abstract class BoardStep extends Step {
    /** As a {@link #source}: every other rank. */
    public static final int EVERYONE = -1;

    protected final Board board;

    /** This rank's buffers, in host memory, while the step runs. */
    protected final Payload input = new Payload();

    protected final Payload output = new Payload();

    private final Region inputRegion;
    private final Region outputRegion;
    private boolean begun;
    private boolean posted;
    private long round;

    protected BoardStep(Board board, Region input, Region output) {
        this.board = board;
        this.inputRegion = input;
        this.outputRegion = output;
    }

    /** The size of the call, which goes with each post. */
    protected abstract long size();

    protected abstract long rounds();

    /** Whose posts this rank needs in a round: one rank's, {@link #EVERYONE}'s, or, as its own rank, nobody's. */
    protected abstract int source(long index);

    /** How many bytes a post has in a round. */
    protected abstract int length(long index);

    /** Writes this rank's post, which starts at an offset in the board's memory. */
    protected abstract void write(Execution run, long index, long offset);

    /** Reads the posts of the round that this rank posted last. */
    protected abstract void read(Execution run, long index);

    /** Takes the size that a source gave in the first round, and returns whether to go on. */
    protected boolean accept(Execution run, long theirSize) {
        if (theirSize != size()) {
            run.report(
                    ErrorClass.TRUNCATE.error("one rank gave a collective %d bytes and another %d", size(), theirSize));
        }
        return theirSize == size();
    }

    /** How many pieces of a length it takes to cover a total. */
    protected static long pieces(long total, long length) {
        return (total + length - 1) / length;
    }

    @Override
    protected final boolean advance(Execution run) {
        if (!begun) {
            begun = true;
            run.bind(inputRegion, input);
            run.bind(outputRegion, output);
        }
        Rounds rounds = board.rounds();
        do {
            if (!post(run, rounds) || !haveArrived(rounds)) {
                return false;
            }
            posted = false;
            if (round == 0 && !sizesAgree(run, rounds)) {
                break;
            }
            read(run, round);
            run.noteProgress();
        } while (++round < rounds());
        round = 0;
        begun = false;
        input.clear();
        output.clear();
        return true;
    }

    @Override
    protected final String awaited(Execution run) {
        return board.awaited();
    }

    private boolean post(Execution run, Rounds rounds) {
        if (!posted) {
            int length = length(round);
            if (!rounds.mayPost(length)) {
                return false;
            }
            write(run, round, rounds.outbox(length));
            rounds.post(size());
            run.noteProgress();
            posted = true;
        }
        return true;
    }

    private boolean haveArrived(Rounds rounds) {
        int source = source(round);
        return source == EVERYONE ? rounds.allHavePosted() : rounds.hasPosted(source);
    }

    private boolean sizesAgree(Execution run, Rounds rounds) {
        if (source(0) != EVERYONE) {
            return source(0) == board.rank() || accept(run, rounds.sizeFrom(source(0)));
        }
        for (int peer = 0; peer < board.size(); peer++) {
            if (peer != board.rank() && !accept(run, rounds.sizeFrom(peer))) {
                return false;
            }
        }
        return true;
    }

    /** Makes a step, once its buffers are known to be in host memory. */
    @FunctionalInterface
    public interface Factory {
        BoardStep make(Board board, Region input, Region output);
    }
}

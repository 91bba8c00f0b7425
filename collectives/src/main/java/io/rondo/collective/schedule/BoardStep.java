package io.rondo.collective.schedule;

import io.rondo.collective.node.CollectiveSegment;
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

    protected final CollectiveSegment board;

    /** This rank's buffers, in host memory, while the step runs. */
    protected final Payload input = new Payload();

    protected final Payload output = new Payload();

    /** The size of the call, which goes with each post. A step of size 0 writes and reads nothing. */
    protected final long size;

    /** How many rounds the call takes. */
    protected long rounds = 1;

    private final Region inputRegion;
    private final Region outputRegion;
    private boolean begun;
    private boolean posted;
    private long round;

    /** The round that the next two describe. A call of one round asks for them only the first time that it is made. */
    private long described = -1;

    private int source;
    private int length;

    protected BoardStep(CollectiveSegment board, Region input, Region output, long size) {
        this.board = board;
        this.inputRegion = input;
        this.outputRegion = output;
        this.size = size;
    }

    /** Whose posts this rank needs in a round: one rank's, {@link #EVERYONE}'s, or, as its own rank, nobody's. */
    protected abstract int source(long index);

    /** How many bytes a post has in a round. */
    protected abstract int length(long index);

    /** Writes this rank's post, which starts at an offset in the board's memory. */
    protected abstract void write(Schedule run, long index, long offset);

    /** Reads the posts of the round that this rank posted last, unless it needs nobody's. */
    protected abstract void read(Schedule run, long index);

    /** Learns in the first round that a source gave another size than this rank, and returns whether to go on. */
    protected boolean tolerate(Schedule run, long theirSize) {
        run.report(ErrorClass.TRUNCATE.error("one rank gave a collective %d bytes and another %d", size, theirSize));
        return false;
    }

    /** How many pieces of a length it takes to cover a total. */
    protected static long pieces(long total, long length) {
        return (total + length - 1) / length;
    }

    @Override
    protected final boolean advance(Schedule run) {
        if (!begun && size > 0) {
            begun = true;
            run.bind(inputRegion, input);
            run.bind(outputRegion, output);
        }
        Rounds posts = board.rounds();
        do {
            if (!(posted || post(run, posts)) || !haveArrived(posts)) {
                return false;
            }
            posted = false;
            if (round == 0 && !sizesAgree(run, posts)) {
                break;
            }
            if (size > 0 && source != board.rank()) {
                read(run, round);
            }
            run.noteProgress();
        } while (++round < rounds);
        round = 0;
        if (begun) {
            begun = false;
            input.clear();
            output.clear();
        }
        return true;
    }

    @Override
    protected final String awaited(Schedule run) {
        return board.awaited();
    }

    private boolean post(Schedule run, Rounds posts) {
        if (described != round) {
            described = round;
            source = source(round);
            length = length(round);
        }
        if (!posts.mayPost(length)) {
            return false;
        }
        if (size > 0) {
            write(run, round, posts.outbox(length));
        }
        posts.post(size);
        run.noteProgress();
        posted = true;
        return true;
    }

    private boolean haveArrived(Rounds posts) {
        return source == EVERYONE ? posts.allHavePosted() : posts.hasPosted(source);
    }

    private boolean sizesAgree(Schedule run, Rounds posts) {
        if (source != EVERYONE) {
            return agreesWith(source, run, posts);
        }
        for (int peer = 0; peer < board.size(); peer++) {
            if (!agreesWith(peer, run, posts)) {
                return false;
            }
        }
        return true;
    }

    private boolean agreesWith(int peer, Schedule run, Rounds posts) {
        long theirs = peer == board.rank() ? size : posts.sizeFrom(peer);
        return theirs == size || tolerate(run, theirs);
    }

    /** Makes a step, once its buffers are known to be in host memory. */
    @FunctionalInterface
    public interface Factory {
        BoardStep make(CollectiveSegment board, Region input, Region output);
    }
}

package io.rondo.collective.pattern;

import io.rondo.collective.node.Board;
import io.rondo.collective.node.Rounds;
import io.rondo.collective.schedule.Execution;
import io.rondo.collective.schedule.Region;
import io.rondo.datatype.Payload;

/** A reduction on a board in which each rank posts its input, and whoever wants the result reduces all the posts. */
public final class FlatReduction extends BoardReduction {
    private final int chunk;
    private final long rounds;

    /** Whether the result of the lower ranks would overwrite this rank's input before its turn comes. */
    private final boolean inputAtRisk;

    /** Makes the step. The root is a rank, or {@link #EVERYONE}. */
    public FlatReduction(Board board, Region input, Region output, int root) {
        super(board, input, output, root);
        this.chunk = board.slotBytes() / elementBytes;
        this.rounds = pieces(count, chunk);
        this.inputAtRisk = board.rank() > 1 && input.sameAs(output);
    }

    @Override
    protected long rounds() {
        return rounds;
    }

    @Override
    protected int source() {
        return getsResult() ? EVERYONE : board.rank();
    }

    @Override
    protected int length(long index) {
        return available(index * chunk, chunk) * elementBytes;
    }

    @Override
    protected void write(Execution run, long index, long offset) {
        if (root != board.rank() || inputAtRisk) {
            input.pack(index * chunk * elementBytes, board.rounds().memory(), offset, length(index));
        }
    }

    @Override
    protected void read(Execution run, long index) {
        if (getsResult()) {
            long first = index * chunk;
            fold(run, first, available(first, chunk), output.memory(), output.offset() + first * elementBytes);
        }
    }

    @Override
    Payload operand(int peer, long first, int elements, Payload into) {
        if (peer == board.rank() && !inputAtRisk) {
            return inInput(first, elements, into);
        }
        Rounds posts = board.rounds();
        return at(posts.memory(), posts.inbox(peer, elements * elementBytes), elements, into);
    }
}

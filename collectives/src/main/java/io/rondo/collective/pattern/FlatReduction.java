package io.rondo.collective.pattern;

import io.rondo.collective.node.Board;
import io.rondo.collective.schedule.Execution;
import io.rondo.collective.schedule.Region;

/** A reduction on a board in which each rank posts its input, and whoever wants the result reduces all the posts. */
public final class FlatReduction extends BoardReduction {
    private final int chunk;
    private final long rounds;

    /** Makes the step. The root is a rank, or {@link #EVERYONE}. */
    public FlatReduction(Board board, Region input, Region output, int root) {
        super(board, input, output, root);
        this.chunk = board.slotBytes() / elementBytes;
        this.rounds = pieces(count, chunk);
    }

    @Override
    protected long rounds() {
        return rounds;
    }

    @Override
    protected int source(long index) {
        return getsResult() ? EVERYONE : board.rank();
    }

    @Override
    protected int length(long index) {
        return available(index * chunk, chunk) * elementBytes;
    }

    @Override
    protected void write(Execution run, long index, long offset) {
        if (root != board.rank()) {
            input.pack(index * chunk * elementBytes, board.rounds().memory(), offset, length(index));
        }
    }

    @Override
    protected void read(Execution run, long index) {
        if (!getsResult()) {
            return;
        }
        long first = index * chunk;
        int elements = available(first, chunk);
        int bytes = elements * elementBytes;
        if (output.isContiguous()) {
            fold(run, first, elements, bytes, 0, output.memory(), output.start() + first * elementBytes);
        } else {
            fold(run, first, elements, bytes, 0, board.workbench(), 0);
            output.unpack(first * elementBytes, board.workbench(), 0, bytes);
        }
    }
}

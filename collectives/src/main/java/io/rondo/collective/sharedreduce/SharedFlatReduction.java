package io.rondo.collective.sharedreduce;

import io.rondo.collective.node.CollectiveSegment;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Each rank posts its input on the board, and whoever wants the result reduces all the posts, in rank order.
 *
 * <p>Needs shared memory. Cost: one round and one copy, and (p − 1) nγ on every rank that gets the result.
 */
public final class SharedFlatReduction extends Algorithm {
    public SharedFlatReduction() {
        super("shared_flat", Need.SHARED_MEMORY);
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        plan.onBoard(call.input(), call.output(), (board, input, output) -> new Fold(board, input, output, call));
    }

    @Override
    protected Algorithm standIn(CollectiveSegment refused) {
        return OrderedReduction.flat();
    }

    private static final class Fold extends BoardReduction {
        private final int chunk;

        Fold(CollectiveSegment board, Region input, Region output, Call call) {
            super(board, input, output, call);
            this.chunk = board.slotBytes() / elementBytes;
            this.rounds = pieces(count, chunk);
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
        protected void write(Schedule run, long index, long offset) {
            if (root != board.rank()) {
                input.pack(index * chunk * elementBytes, board.rounds().memory(), offset, length(index));
            }
        }

        @Override
        protected void read(Schedule run, long index) {
            long first = index * chunk;
            int elements = available(first, chunk);
            int bytes = elements * elementBytes;
            if (isOperand(output)) {
                fold(run, first, elements, bytes, 0, output.memory(), output.start() + first * elementBytes);
            } else {
                fold(run, first, elements, bytes, 0, board.workbench(), 0);
                output.unpack(first * elementBytes, board.workbench(), 0, bytes);
            }
        }
    }
}

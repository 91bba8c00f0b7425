package io.rondo.collective.barrier;

import io.rondo.collective.node.CollectiveSegment;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.BoardStep;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Each rank posts an empty note on the board, and waits for everyone else's.
 *
 * <p>Needs shared memory. Cost: one cache line written and p − 1 read, side by side.
 */
public final class SharedBarrier extends Algorithm {
    public SharedBarrier() {
        super("shared", Need.SHARED_MEMORY);
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        plan.onBoard(Region.NONE, Region.NONE, Arrival::new);
    }

    private static final class Arrival extends BoardStep {
        Arrival(CollectiveSegment board, Region input, Region output) {
            super(board, input, output, 0);
        }

        @Override
        protected int source(long index) {
            return EVERYONE;
        }

        @Override
        protected int length(long index) {
            return 0;
        }

        @Override
        protected void write(Schedule run, long index, long offset) {}

        @Override
        protected void read(Schedule run, long index) {}
    }
}

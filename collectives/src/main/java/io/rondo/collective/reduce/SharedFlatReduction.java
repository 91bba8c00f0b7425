package io.rondo.collective.reduce;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.segment.CollectiveSegment;

/**
 * Each rank writes its input to the shared segment, and whoever wants the result reduces all of them, in rank order.
 *
 * <p>Needs shared memory. Cost: one phase and one copy, and (p − 1) nγ on every rank that gets the result.
 */
public final class SharedFlatReduction implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        schedule.inSharedMemory(call.input(), call.output(), new Fold(schedule.segment(), call));
    }

    @Override
    public Algorithm standIn(CollectiveSegment refused) {
        return new OrderedReduction(refused.slotBytes(), false);
    }

    private static final class Fold extends SharedReduction {
        private final int chunk;

        Fold(CollectiveSegment segment, Call call) {
            super(segment, call);
            this.chunk = segment.slotBytes() / elementBytes;
        }

        @Override
        protected long begin() {
            return pieces(input.count(), chunk);
        }

        @Override
        protected int source(long phase) {
            return getsResult() ? EVERYONE : segment.rank;
        }

        @Override
        protected int length(long phase) {
            return available(phase * chunk, chunk) * elementBytes;
        }

        @Override
        protected void write(Schedule run, long phase, long offset) {
            if (root != segment.rank) {
                input.pack(phase * chunk * elementBytes, segment.flags().memory, offset, length(phase));
            }
        }

        @Override
        protected void read(Schedule run, long phase) {
            long first = phase * chunk;
            int elements = available(first, chunk);
            int bytes = elements * elementBytes;
            if (output.isContiguous()) {
                fold(run, first, elements, bytes, 0, output.memory, output.start() + first * elementBytes);
            } else {
                fold(run, first, elements, bytes, 0, run.stepScratch(), 0);
                output.unpack(first * elementBytes, run.stepScratch(), 0, bytes);
            }
        }
    }
}

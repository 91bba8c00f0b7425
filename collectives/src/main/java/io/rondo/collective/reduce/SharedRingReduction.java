package io.rondo.collective.reduce;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.SequenceFlags;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;

/**
 * The ranks move round a ring of running sums in shared memory. Each starts one sum in its slot, with its input for its own
 * share of a chunk. Then it adds to the sum in the next rank's slot, and to the one after, always a step behind that next
 * rank. So the inputs are reduced where they lie, and only the sums move between caches.
 *
 * <p>Needs shared memory and a commutative operation. Cost: p + 1 phases or more and (p − 1)/p nγ on every rank, and a
 * copy of the result.
 */
public final class SharedRingReduction implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        schedule.inSharedMemory(call.input(), call.output(), new Turns(schedule.segment(), call));
    }

    @Override
    public Algorithm standIn(CollectiveSegment refused) {
        return new OrderedReduction(refused.slotBytes(), true);
    }

    private static final class Turns extends SharedReduction {
        /** A result this long would leave a core's cache before the call ends, and push the input out on its way. */
        private static final long UNCACHED_BYTES = 4 << 20;

        /** The elements in a share. */
        private int share;

        /** The phases for one chunk: one for each sum, and one to agree that all have copied the results out. */
        private final int cycle;

        Turns(CollectiveSegment segment, Call call) {
            super(segment, call);

            this.cycle = segment.size() + 1;
        }

        @Override
        protected long begin() {
            share = shareOf(input.count(), elementBytes, segment.size(), segment.slotBytes());
            return cycle * pieces(input.count(), (long) share * segment.size());
        }

        @Override
        protected int source(long phase) {
            return phase == 0 || stage(phase) >= segment.size() - 1 ? EVERYONE : owner(1);
        }

        @Override
        protected int length(long phase) {
            return stage(phase) == 0 ? segment.slotBytes() : 0;
        }

        @Override
        protected void write(Schedule run, long phase, long offset) {
            int stage = stage(phase);
            long first = first(phase, owner(stage));
            int elements = available(first, share);
            Memory sums = segment.flags().memory;
            if (stage == 0) {
                input.pack(first * elementBytes, sums, offset, (long) elements * elementBytes);
            } else if (stage < segment.size() && elements > 0) {
                long sum = segment.flags().earlierSlot(owner(stage), stage - 1);
                run.combineOnHost(sums, sum, own(run, first, elements), ownOffset(first), sums, sum, elements);
            }
        }

        @Override
        protected void read(Schedule run, long phase) {
            int stage = stage(phase);
            if (stage != segment.size() - 1 || !getsResult()) {
                return;
            }
            SequenceFlags flags = segment.flags();
            // The sum that this rank finished is still in its cache; from there on no two ranks read the same one.
            for (int step = 0; step < segment.size(); step++) {
                int owner = owner(stage + step);
                long first = first(phase, owner);
                copyOut(first * elementBytes, flags.earlierSlot(owner, stage), available(first, share) * elementBytes);
            }
        }

        private void copyOut(long position, long sum, int bytes) {
            Memory sums = segment.flags().memory;
            if (output.bytes() >= UNCACHED_BYTES && bytes > 0 && output.isContiguous()) {
                HostCopy.stream(sums, sum, output.memory, output.start() + position, bytes);
            } else {
                output.unpack(position, sums, sum, bytes);
            }
        }

        private int stage(long phase) {
            return (int) (phase % cycle);
        }

        private int owner(int placesOn) {
            return (segment.rank + placesOn) % segment.size();
        }

        /** The first element of a rank's share of the chunk that a phase belongs to. */
        private long first(long phase, int owner) {
            return (phase / cycle * segment.size() + owner) * share;
        }
    }
}

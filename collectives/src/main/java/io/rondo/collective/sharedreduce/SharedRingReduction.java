package io.rondo.collective.sharedreduce;

import io.rondo.collective.node.CollectiveSegment;
import io.rondo.collective.node.Rounds;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;

/**
 * The ranks move round a ring of running sums on the board. Each starts one sum in its slot, with its input for its own
 * share of a chunk. Then it adds to the sum in the next rank's slot, and to the one after, always a step behind that next
 * rank. So the inputs are reduced where they lie, and only the sums move between caches.
 *
 * <p>Needs shared memory and a commutative operation. Cost: p + 1 rounds or more and (p − 1)/p nγ on every rank, and a
 * copy of the result.
 */
public final class SharedRingReduction extends Algorithm {
    public SharedRingReduction() {
        super("shared_ring", Need.SHARED_MEMORY, Need.COMMUTATIVE);
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        plan.onBoard(call.input(), call.output(), (board, input, output) -> new Turns(board, input, output, call));
    }

    @Override
    protected Algorithm standIn(CollectiveSegment refused) {
        return OrderedReduction.ring(refused);
    }

    private static final class Turns extends BoardReduction {
        /** A result this long would leave a core's cache before the call ends, and push the input out on its way. */
        private static final long UNCACHED_BYTES = 4 << 20;

        /** The elements in a share. */
        private final int share;

        /** The rounds for one chunk: one for each sum, and one to agree that all have copied the results out. */
        private final int cycle;

        Turns(CollectiveSegment board, Region input, Region output, Call call) {
            super(board, input, output, call);
            this.share = shareOf(input, board.size(), board.slotBytes());
            this.cycle = board.size() + 1;
            this.rounds = cycle * pieces(count, (long) share * board.size());
        }

        @Override
        protected int source(long index) {
            return index == 0 || stage(index) >= board.size() - 1 ? EVERYONE : owner(1);
        }

        @Override
        protected int length(long index) {
            return stage(index) == 0 ? board.slotBytes() : 0;
        }

        @Override
        protected void write(Schedule run, long index, long offset) {
            int stage = stage(index);
            long first = first(index, owner(stage));
            int elements = available(first, share);
            Memory sums = board.rounds().memory();
            if (stage == 0) {
                input.pack(first * elementBytes, sums, offset, (long) elements * elementBytes);
            } else if (stage < board.size() && elements > 0) {
                long sum = board.rounds().earlierSlot(owner(stage), stage - 1);
                run.combineOnHost(sums, sum, own(first, elements), ownOffset(first), sums, sum, elements);
            }
        }

        @Override
        protected void read(Schedule run, long index) {
            int stage = stage(index);
            if (stage != board.size() - 1 || !getsResult()) {
                return;
            }
            Rounds posts = board.rounds();
            // The sum that this rank finished is still in its cache, and from there no two ranks read the same one at
            // once.
            for (int step = 0; step < board.size(); step++) {
                int owner = owner(stage + step);
                long first = first(index, owner);
                copyOut(first * elementBytes, posts.earlierSlot(owner, stage), available(first, share) * elementBytes);
            }
        }

        private void copyOut(long position, long sum, int bytes) {
            Memory sums = board.rounds().memory();
            if (size >= UNCACHED_BYTES && bytes > 0 && output.isContiguous()) {
                HostCopy.stream(sums, sum, output.memory(), output.start() + position, bytes);
            } else {
                output.unpack(position, sums, sum, bytes);
            }
        }

        private int stage(long index) {
            return (int) (index % cycle);
        }

        private int owner(int placesOn) {
            return (board.rank() + placesOn) % board.size();
        }

        /** The first element of a rank's share of the chunk that a round belongs to. */
        private long first(long index, int owner) {
            return (index / cycle * board.size() + owner) * share;
        }
    }
}

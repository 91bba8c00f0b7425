package io.rondo.collective.reduce;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.SequenceFlags;

/**
 * Every rank reduces its share of each chunk in shared memory, in rank order, and whoever wants the result copies all the
 * shares out. A rank's slot has a cell for each rank. In the others' cells a rank puts its input for their shares of the next
 * chunk, and in its own cell its finished share of the chunk before. So one phase serves both stages of the pipeline.
 *
 * <p>Needs shared memory. Cost: two phases or more, one copy and (p − 1)/p nγ on every rank, and a copy of the result.
 */
public final class SharedSplitReduction implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        schedule.inSharedMemory(call.input(), call.output(), new Shares(schedule.segment(), call));
    }

    @Override
    public Algorithm standIn(CollectiveSegment refused) {
        return new OrderedReduction(refused.slotBytes(), false);
    }

    private static final class Shares extends SharedReduction {
        /** The elements in a share. */
        private int share;

        private int published;

        Shares(CollectiveSegment segment, Call call) {
            super(segment, call);
        }

        @Override
        protected long begin() {
            share = shareOf(input.count(), elementBytes, segment.size(), segment.slotBytes() / segment.size());
            published = share * elementBytes * segment.size();
            return pieces(input.count(), (long) share * segment.size()) + 1;
        }

        @Override
        protected int source(long phase) {
            return EVERYONE;
        }

        @Override
        protected int length(long phase) {
            return published;
        }

        @Override
        protected void write(Schedule run, long phase, long offset) {
            int rank = segment.rank;
            writeInput(phase, 0, rank, offset);
            writeInput(phase, rank + 1, segment.size(), offset);
            long first = first(phase - 1, rank);
            if (phase > 0 && first < input.count()) {
                fold(
                        run,
                        first,
                        available(first, share),
                        published,
                        cell(rank),
                        segment.flags().memory,
                        offset + cell(rank));
            }
        }

        @Override
        protected void read(Schedule run, long phase) {
            if (phase == 0 || !getsResult()) {
                return;
            }
            SequenceFlags flags = segment.flags();
            for (int peer = 0; peer < segment.size(); peer++) {
                long first = first(phase - 1, peer);
                long bytes = (long) available(first, share) * elementBytes;
                output.unpack(first * elementBytes, flags.memory, flags.dataOf(peer, published) + cell(peer), bytes);
            }
        }

        private void writeInput(long chunk, int fromRank, int toRank, long offset) {
            long first = first(chunk, fromRank);
            long bytes = (long) available(first, (toRank - fromRank) * share) * elementBytes;
            input.pack(first * elementBytes, segment.flags().memory, offset + cell(fromRank), bytes);
        }

        /** The first element of a rank's share of a chunk. */
        private long first(long chunk, int peer) {
            return (chunk * segment.size() + peer) * share;
        }

        private long cell(int peer) {
            return (long) peer * share * elementBytes;
        }
    }
}

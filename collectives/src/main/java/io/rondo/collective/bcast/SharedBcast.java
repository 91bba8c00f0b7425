package io.rondo.collective.bcast;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.schedule.SegmentStep;
import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.SegmentQuota;
import io.rondo.collective.segment.SequenceFlags;

/**
 * The root writes the data to the shared segment in chunks, and the others copy each out while it writes the next.
 *
 * <p>Needs shared memory. Cost: about one copy of n bytes, for any p.
 */
public final class SharedBcast implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        boolean isRoot = schedule.rank() == call.root();
        schedule.inSharedMemory(
                isRoot ? call.input() : Region.NONE,
                isRoot ? Region.NONE : call.output(),
                new Chunks(schedule.segment(), call.root()));
    }

    private static final class Chunks extends SegmentStep {
        /** Even a short message is cut in this many chunks, so that the readers start early. */
        private static final int CHUNKS = 4;

        private final int root;
        private long bytes;
        private int chunk;

        Chunks(CollectiveSegment segment, int root) {
            super(segment);
            this.root = root;
        }

        @Override
        protected long begin() {
            bytes = input.bytes() + output.bytes();
            long wanted = Math.max(SegmentQuota.SMALL_SLOT_BYTES, Long.highestOneBit(bytes) / CHUNKS);
            chunk = (int) Math.min(segment.slotBytes(), wanted);
            return pieces(bytes, chunk);
        }

        @Override
        protected int source(long phase) {
            return root;
        }

        @Override
        protected int length(long phase) {
            return segment.rank == root ? chunkBytes(phase) : 0;
        }

        @Override
        protected void write(Schedule run, long phase, long offset) {
            input.pack(phase * chunk, segment.flags().memory, offset, length(phase));
        }

        @Override
        protected void read(Schedule run, long phase) {
            SequenceFlags flags = segment.flags();
            output.unpack(phase * chunk, flags.memory, flags.dataOf(root, chunkBytes(phase)), chunkBytes(phase));
        }

        private int chunkBytes(long phase) {
            return (int) Math.min(chunk, bytes - phase * chunk);
        }
    }
}

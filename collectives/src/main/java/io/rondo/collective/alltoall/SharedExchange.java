package io.rondo.collective.alltoall;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.schedule.SegmentStep;
import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.SequenceFlags;
import io.rondo.memory.Memory;

/**
 * An alltoall or an allgather in the shared segment. In each phase a rank writes the next piece of all its blocks, and
 * copies the piece meant for it from every other rank. It takes its own straight from its input, unless that has gaps.
 *
 * <p>Needs shared memory and equal blocks. Cost, for blocks of n bytes: no message, and two copies of pn bytes, or in an
 * allgather p + 1 copies of n bytes.
 */
public final class SharedExchange implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        schedule.inSharedMemory(
                Region.join(call.inputs()),
                Region.join(call.outputs()),
                new Pieces(schedule.segment(), call.inputs().size()));
    }

    private static final class Pieces extends SegmentStep {
        /** How many blocks the input has: one for all ranks, or one for each. */
        private final int blocks;

        private long blockBytes;
        private int piece;

        Pieces(CollectiveSegment segment, int blocks) {
            super(segment);
            this.blocks = blocks;
        }

        @Override
        protected long begin() {
            blockBytes = input.bytes() / blocks;
            piece = (int) Math.min(blockBytes, segment.slotBytes() / blocks);
            return pieces(blockBytes, piece);
        }

        @Override
        protected int source(long phase) {
            return EVERYONE;
        }

        @Override
        protected int length(long phase) {
            return blocks * piece;
        }

        @Override
        protected void write(Schedule run, long phase, long offset) {
            Memory shared = segment.flags().memory;
            for (int block = 0; block < blocks; block++) {
                if (blocks == 1 || block != segment.rank || !input.isContiguous()) {
                    input.pack(
                            block * blockBytes + phase * piece,
                            shared,
                            offset + (long) block * piece,
                            pieceBytes(phase));
                }
            }
        }

        @Override
        protected void read(Schedule run, long phase) {
            SequenceFlags flags = segment.flags();
            long ours = blocks == 1 ? 0 : segment.rank;
            for (int peer = 0; peer < segment.size(); peer++) {
                long to = peer * blockBytes + phase * piece;
                if (peer == segment.rank && input.isContiguous()) {
                    output.unpack(
                            to, input.memory, input.start() + ours * blockBytes + phase * piece, pieceBytes(phase));
                } else {
                    output.unpack(
                            to, flags.memory, flags.dataOf(peer, length(phase)) + ours * piece, pieceBytes(phase));
                }
            }
        }

        private long pieceBytes(long phase) {
            return Math.min(piece, blockBytes - phase * piece);
        }
    }
}

package io.rondo.collective.bcast;

import io.rondo.collective.node.CollectiveSegment;
import io.rondo.collective.node.Rounds;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.BoardStep;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * The root posts the data on the board in chunks, and all the others copy each chunk out while it posts the next.
 *
 * <p>Needs shared memory. Cost: about one copy of n bytes, for any p.
 */
public final class SharedBcast extends Algorithm {
    public SharedBcast() {
        super("shared", Need.SHARED_MEMORY);
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        boolean isRoot = plan.rank() == call.root();
        plan.onBoard(
                isRoot ? call.input() : Region.NONE,
                isRoot ? Region.NONE : call.output(),
                (board, input, output) -> new Spread(board, input, output, call.root()));
    }

    private static final class Spread extends BoardStep {
        /** Even a short message is cut in this many chunks, so that the readers start early. */
        private static final int CHUNKS = 4;

        private static final int SMALLEST_CHUNK = 4 << 10;

        private final int root;

        /** The root's size, which is the one that counts. */
        private long bytes;

        private int chunk;

        Spread(CollectiveSegment board, Region input, Region output, int root) {
            super(board, input, output, input.bytes() + output.bytes());
            this.root = root;
            adopt(size);
        }

        @Override
        protected int source(long index) {
            return root;
        }

        @Override
        protected int length(long index) {
            return board.rank() == root ? chunkBytes(index) : 0;
        }

        @Override
        protected boolean tolerate(Schedule run, long rootBytes) {
            if (rootBytes > size) {
                run.truncated(rootBytes, size);
            }
            adopt(rootBytes);
            return true;
        }

        @Override
        protected void write(Schedule run, long index, long offset) {
            if (index == 0 && bytes != size) {
                adopt(size); // The last call had a root of another size.
            }
            input.pack(index * chunk, board.rounds().memory(), offset, length(index));
        }

        @Override
        protected void read(Schedule run, long index) {
            Rounds posts = board.rounds();
            long position = index * chunk;
            long fitting = Math.min(chunkBytes(index), output.bytes() - position);
            output.unpack(position, posts.memory(), posts.inbox(root, chunkBytes(index)), fitting);
        }

        private void adopt(long rootBytes) {
            bytes = rootBytes;
            chunk = (int) Math.min(board.slotBytes(), Math.max(SMALLEST_CHUNK, Long.highestOneBit(bytes) / CHUNKS));
            rounds = Math.max(1, pieces(bytes, chunk));
        }

        private int chunkBytes(long index) {
            return (int) Math.min(chunk, bytes - index * chunk);
        }
    }
}

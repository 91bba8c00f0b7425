package io.rondo.collective.sharedreduce;

import io.rondo.collective.node.CollectiveSegment;
import io.rondo.collective.node.Rounds;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Every rank reduces its share of each chunk on the board, in rank order, and whoever wants the result copies all the
 * shares out. A post has a cell for each rank. In the others' cells a rank puts its input for their shares of the next
 * chunk, and in its own cell its finished share of the chunk before. So one round serves both stages of the pipeline.
 *
 * <p>Needs shared memory. Cost: two rounds or more, one copy and (p − 1)/p nγ on every rank, and a copy of the result.
 */
public final class SharedSplitReduction extends Algorithm {
    public SharedSplitReduction() {
        super("shared_split", Need.SHARED_MEMORY);
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        plan.onBoard(call.input(), call.output(), (board, input, output) -> new Shares(board, input, output, call));
    }

    @Override
    protected Algorithm standIn(CollectiveSegment refused) {
        return OrderedReduction.split(refused);
    }

    private static final class Shares extends BoardReduction {
        /** The elements in a share. */
        private final int share;

        private final int postBytes;

        Shares(CollectiveSegment board, Region input, Region output, Call call) {
            super(board, input, output, call);
            this.share = shareOf(input, board.size(), board.slotBytes() / board.size());
            this.rounds = pieces(count, (long) share * board.size()) + 1;
            this.postBytes = share * elementBytes * board.size();
        }

        @Override
        protected int source(long index) {
            return EVERYONE;
        }

        @Override
        protected int length(long index) {
            return postBytes;
        }

        @Override
        protected void write(Schedule run, long index, long offset) {
            int rank = board.rank();
            postInput(index, 0, rank, offset);
            postInput(index, rank + 1, board.size(), offset);
            long first = first(index - 1, rank);
            if (index > 0 && first < count) {
                fold(
                        run,
                        first,
                        available(first, share),
                        postBytes,
                        cell(rank),
                        board.rounds().memory(),
                        offset + cell(rank));
            }
        }

        @Override
        protected void read(Schedule run, long index) {
            if (index == 0 || !getsResult()) {
                return;
            }
            Rounds posts = board.rounds();
            for (int peer = 0; peer < board.size(); peer++) {
                long first = first(index - 1, peer);
                long bytes = (long) available(first, share) * elementBytes;
                output.unpack(first * elementBytes, posts.memory(), posts.inbox(peer, postBytes) + cell(peer), bytes);
            }
        }

        private void postInput(long chunk, int fromRank, int toRank, long offset) {
            long first = first(chunk, fromRank);
            long bytes = (long) available(first, (toRank - fromRank) * share) * elementBytes;
            input.pack(first * elementBytes, board.rounds().memory(), offset + cell(fromRank), bytes);
        }

        /** The first element of a rank's share of a chunk. */
        private long first(long chunk, int peer) {
            return (chunk * board.size() + peer) * share;
        }

        private long cell(int peer) {
            return (long) peer * share * elementBytes;
        }
    }
}

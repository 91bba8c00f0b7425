package io.rondo.collective.pattern;

import io.rondo.collective.node.Board;
import io.rondo.collective.node.Rounds;
import io.rondo.collective.schedule.Execution;
import io.rondo.collective.schedule.Region;

/**
 * A reduction on a board in which every rank reduces its share of each chunk of the vector.
 *
 * <p>A post has a cell for each rank. In the others' cells a rank puts its input for their shares of the next chunk, and in
 * its own cell its finished share of the chunk before. So one round serves both stages of the pipeline.
 */
public final class SplitReduction extends BoardReduction {
    /** The elements in a share. */
    private final int share;

    private final long chunks;
    private final int postBytes;

    /** Makes the step. The root is a rank, or {@link #EVERYONE}. */
    public SplitReduction(Board board, Region input, Region output, int root) {
        super(board, input, output, root);
        this.share = shareWithin(board.slotBytes() / board.size());
        this.chunks = pieces(count, (long) share * board.size());
        this.postBytes = share * elementBytes * board.size();
    }

    @Override
    protected long rounds() {
        return chunks + 1;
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
    protected void write(Execution run, long index, long offset) {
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
    protected void read(Execution run, long index) {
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

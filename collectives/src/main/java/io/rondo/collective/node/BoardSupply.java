package io.rondo.collective.node;

import io.rondo.diagnostics.Notices;
import io.rondo.memory.Memory;
import io.rondo.protocol.PointToPoint;
import java.util.ArrayList;
import java.util.List;

/**
 * One rank's ration of boards. Each rank pays for its own part of a board, so the boards of a node take about 1 MiB for
 * each of its ranks, and no more than 16 MiB for up to 16. A communicator that gets no board uses messages.
 *
 * <p>There are small boards for the many communicators that only synchronise or reduce a few numbers, and a few large
 * ones.
 */
public final class BoardSupply implements AutoCloseable {
    /** The most that fits in one post on a small board. */
    public static final int SMALL_SLOT_BYTES = 4 << 10;

    private static final int LARGE_SLOT_BYTES = 64 << 10;
    private static final int SMALL_BOARDS = 14;
    private static final int LARGE_BOARDS = 3;
    private static final int BUDGETED_RANKS = 16;
    private static final int GREATEST_BONUS = 4;

    final PointToPoint p2p;
    final Notices notices;
    final Ration small;
    final Ration large;
    final Memory workbench = Memory.allocate(2L * LARGE_SLOT_BYTES);

    public BoardSupply(PointToPoint p2p, Notices notices) {
        this.p2p = p2p;
        this.notices = notices;
        int bonus = Math.max(
                1, Math.min(GREATEST_BONUS, BUDGETED_RANKS / p2p.processes().localSize()));
        this.small = new Ration(SMALL_SLOT_BYTES, SMALL_BOARDS * bonus);
        this.large = new Ration(LARGE_SLOT_BYTES, LARGE_BOARDS * bonus);
    }

    /** Closes the boards of the communicators that were never freed. */
    @Override
    public void close() {
        List.copyOf(small.holders).forEach(CollectiveSegment::close);
        List.copyOf(large.holders).forEach(CollectiveSegment::close);
        workbench.free();
    }

    /** The boards of one size. */
    static final class Ration {
        final int slotBytes;
        private final int limit;
        private final List<CollectiveSegment> holders = new ArrayList<>();

        Ration(int slotBytes, int limit) {
            this.slotBytes = slotBytes;
            this.limit = limit;
        }

        boolean tryTake(CollectiveSegment board) {
            return holders.size() < limit && holders.add(board);
        }

        void giveBack(CollectiveSegment board) {
            holders.remove(board);
        }
    }
}

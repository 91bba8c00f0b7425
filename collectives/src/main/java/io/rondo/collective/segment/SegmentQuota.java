package io.rondo.collective.segment;

import io.rondo.memory.SharedSegment;
import java.util.ArrayList;
import java.util.List;

/**
 * How many shared segments of one size a rank may hold. Each rank pays for its own part of a segment, so the segments of
 * a node take about 1 MiB for each of its ranks, and no more than 16 MiB for up to 16. There are small ones for the many
 * communicators that only synchronise or reduce a few numbers, and a few large ones.
 */
public final class SegmentQuota implements AutoCloseable {
    public static final int SMALL_SLOT_BYTES = 4 << 10;
    public static final int LARGE_SLOT_BYTES = 64 << 10;

    /** Every rank must get a few bytes of a small slot. */
    public static final int MOST_RANKS = 512;

    private static final int SMALL_SEGMENTS = 14;
    private static final int LARGE_SEGMENTS = 3;
    private static final int BUDGETED_RANKS = 16;
    private static final int GREATEST_FACTOR = 4;

    final int slotBytes;
    final int limit;

    private final List<CollectiveSegment> holders = new ArrayList<>();

    /** The quota for slots of one of the two sizes, on a node with so many ranks. */
    public SegmentQuota(int slotBytes, int localRanks) {
        int factor = Math.max(1, Math.min(GREATEST_FACTOR, BUDGETED_RANKS / localRanks));
        this.slotBytes = slotBytes;
        this.limit = factor * (slotBytes == SMALL_SLOT_BYTES ? SMALL_SEGMENTS : LARGE_SEGMENTS);
    }

    /** Creates the memory of a segment for so many ranks. */
    public static SharedSegment create(int ranks, int slotBytes) {
        return SharedSegment.create(SequenceFlags.segmentBytes(ranks, slotBytes));
    }

    /** Closes the segments of the communicators that were never freed. */
    @Override
    public void close() {
        while (!holders.isEmpty()) {
            holders.get(0).close();
        }
    }

    boolean tryTake(CollectiveSegment segment) {
        return holders.size() < limit && holders.add(segment);
    }

    void giveBack(CollectiveSegment segment) {
        holders.remove(segment);
    }
}

package io.rondo.transport.shm;

import io.rondo.config.Settings;
import io.rondo.os.Linux;
import java.util.function.LongConsumer;

/**
 * Asks the kernel to back the memory that peers copy most with huge pages. A copy between processes first pins every
 * page of the other side, which with small pages takes longer than the copying.
 *
 * <p>Making a huge page takes up to a few milliseconds, so a region gets one only after it has cost about as much.
 */
final class HugePages {
    private static final int REGION_BITS = 21;
    private static final long REGION_BYTES = 1L << REGION_BITS;
    private static final long WORTH_IT_BYTES = 16 << 20;

    /** We ask again much later, since the kernel may have had none to spare, or the memory may be new. */
    private static final long AGAIN_AFTER_BYTES = 2L << 30;

    /** The regions of a long buffer all earn theirs with the same message, which must not pay for them all. */
    private static final int MOST_AT_ONCE = 2;

    /** A region that takes another's slot starts from zero. */
    private static final int SLOTS = 1024;

    private final long[] regions = new long[SLOTS];
    private final long[] bytesCopied = new long[SLOTS];
    private final LongConsumer collapse;

    /** {@code collapse} is given the address of each region that has earned a huge page. */
    HugePages(LongConsumer collapse) {
        this.collapse = collapse;
    }

    static HugePages of(Settings settings) {
        // The kernel would obey even where the administrator has said never. Before Linux 6.1 it refuses, at no cost.
        boolean wanted = settings.get(ShmSettings.HUGE_PAGES)
                && !Linux.firstLine("/sys/kernel/mm/transparent_hugepage/enabled")
                        .contains("[never]");
        return new HugePages(wanted ? address -> Linux.collapsePages(address, REGION_BYTES) : address -> {});
    }

    /** Counts a copy that a peer is about to make from or to our memory. */
    void noteCopy(long address, long bytes) {
        long end = address + bytes;
        int collapsed = 0;
        for (long region = address & -REGION_BYTES; region < end; region += REGION_BYTES) {
            int slot = (int) (region >>> REGION_BITS) & (SLOTS - 1);
            if (regions[slot] != region) {
                regions[slot] = region;
                bytesCopied[slot] = 0;
            }
            bytesCopied[slot] += Math.min(end, region + REGION_BYTES) - Math.max(address, region);
            if (bytesCopied[slot] >= WORTH_IT_BYTES && collapsed++ < MOST_AT_ONCE) {
                bytesCopied[slot] = WORTH_IT_BYTES - AGAIN_AFTER_BYTES;
                collapse.accept(region);
            }
        }
    }
}

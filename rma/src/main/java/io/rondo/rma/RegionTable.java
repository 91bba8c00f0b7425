package io.rondo.rma;

import io.rondo.memory.Memory;
import java.lang.invoke.VarHandle;
import java.util.Collection;

/**
 * Tells the ranks of a node where the buffers lie that one of them has attached to a dynamic window, as far as they fit.
 * The version is odd while the owner writes.
 *
 * <pre>
 * | version | how many | whether those are all | displacement, bytes, address | ... |
 * </pre>
 */
final class RegionTable {
    static final int MOST_REGIONS = 250;

    /** From {@link #locate}: the bytes lie in no attached buffer. */
    static final long OUTSIDE = 0;

    /** From {@link #locate}: only the owner knows. */
    static final long UNLISTED = -1;

    private static final int VERSION = 0;
    private static final int COUNT = 1;
    private static final int PARTIAL = 2;
    private static final int HEAD_WORDS = 3;
    private static final int REGION_WORDS = 3;

    static final int BYTES = (HEAD_WORDS + MOST_REGIONS * REGION_WORDS) * Long.BYTES;

    private final Memory memory;
    private final long offset;

    /** The table as it was last read. It is replaced, never changed, since readers take no lock. */
    private volatile long[] known = new long[HEAD_WORDS];

    RegionTable(Memory memory, long offset) {
        this.memory = memory;
        this.offset = offset;
    }

    /** Replaces the table with regions in the order of their displacements. */
    void publish(Collection<Attachments.Attached> regions, boolean partial) {
        long[] words = new long[HEAD_WORDS + regions.size() * REGION_WORDS];
        words[VERSION] = memory.getAndAddLong(offset, 1) + 1;
        words[COUNT] = regions.size();
        words[PARTIAL] = partial ? 1 : 0;
        int at = HEAD_WORDS;
        for (Attachments.Attached region : regions) {
            words[at++] = region.displacement();
            words[at++] = region.memory().size();
            words[at++] = region.memory().address();
        }
        memory.putLongs(offset, words, words.length);
        memory.getAndAddLong(offset, 1);
    }

    /** The address, in the owner, of the first of some bytes of the window; or one of the two constants. */
    long locate(long start, long bytes) {
        long[] table = known;
        if (table[VERSION] != memory.getLong(offset)) {
            table = read();
        }
        int low = 0;
        int high = (int) table[COUNT] - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int region = HEAD_WORDS + middle * REGION_WORDS;
            if (start < table[region]) {
                high = middle - 1;
            } else if (start - table[region] >= table[region + 1]) {
                low = middle + 1;
            } else {
                long skipped = start - table[region];
                return bytes <= table[region + 1] - skipped ? table[region + 2] + skipped : OUTSIDE;
            }
        }
        return table[PARTIAL] != 0 ? UNLISTED : OUTSIDE;
    }

    private long[] read() {
        long[] table = new long[BYTES / Long.BYTES];
        while (true) {
            long version = memory.getLong(offset);
            memory.getLongs(offset, table, table.length);
            VarHandle.acquireFence();
            if (version % 2 == 0 && version == memory.getLong(offset)) {
                known = table;
                return table;
            }
            Thread.yield();
        }
    }
}

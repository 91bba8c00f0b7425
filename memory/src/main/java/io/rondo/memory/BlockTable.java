package io.rondo.memory;

import java.util.Arrays;

/** Blocks at any offsets, in the order they are packed, for {@link HostCopy#copyListed} to move in one go. Immutable. */
public final class BlockTable {
    /** For each block its position in the packed form and its offset; then the packed size. Native code reads it. */
    final long[] entries;

    final long lowest;
    final long highest;

    private BlockTable(long[] entries) {
        this.entries = entries;
        long low = Long.MAX_VALUE;
        long high = Long.MIN_VALUE;
        for (int block = 0; block < blocks(); block++) {
            low = Math.min(low, offset(block));
            high = Math.max(high, Math.addExact(offset(block), bytes(block)));
        }
        lowest = low;
        highest = high;
    }

    public int blocks() {
        return entries.length / 2;
    }

    /** The bytes of all blocks together. */
    public long size() {
        return entries[entries.length - 1];
    }

    public long offset(int block) {
        return entries[2 * block + 1];
    }

    public long bytes(int block) {
        return position(block + 1) - position(block);
    }

    /** The bytes of all earlier blocks together. */
    public long position(int block) {
        return entries[2 * block];
    }

    /** The block that holds a byte of the packed form. */
    public int blockAt(long position) {
        return lastUpTo(0, position);
    }

    /** How many bytes of the blocks lie below an offset, which is not below the first. The blocks must ascend. */
    public long bytesBelow(long offset) {
        int block = lastUpTo(1, offset);
        return position(block) + Math.min(bytes(block), offset - offset(block));
    }

    /** The last block whose position (column 0) or offset (column 1) is at most a value. */
    private int lastUpTo(int column, long value) {
        int low = 0;
        int high = blocks() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (entries[2 * middle + column] <= value) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /** Collects blocks, and joins each to the one before if they touch. */
    public static final class Builder {
        private long[] entries = new long[16];
        private int used;
        private long size;
        private long end;

        public void add(long offset, long bytes) {
            if (bytes <= 0) {
                throw new IllegalArgumentException("a block of " + bytes + " bytes");
            }
            if (used == 0 || offset != end) {
                if (used == entries.length) {
                    entries = Arrays.copyOf(entries, Math.multiplyExact(used, 2));
                }
                entries[used++] = size;
                entries[used++] = offset;
            }
            size = Math.addExact(size, bytes);
            end = offset + bytes;
        }

        public boolean isEmpty() {
            return used == 0;
        }

        /** The table of the blocks so far, of which there must be one at least. */
        public BlockTable build() {
            long[] exact = Arrays.copyOf(entries, used + 1);
            exact[used] = size;
            return new BlockTable(exact);
        }
    }
}

package io.rondo.memory;

/** Copies between spans of host memory, of any kinds and element types, at any byte offsets. */
public final class HostCopy {
    /** Up to this size the cost of a native call outweighs the better copy loop of the C library. */
    private static final int JAVA_COPY_LIMIT = 2048;

    private static final int WORD = Long.BYTES;

    // How many words are copied one by one in the time that a bulk copy, and a native call, take to start.
    private static final int FEW_WORDS = 4;
    private static final int FEW_STRIDED_WORDS = 24;

    /** A native call on an array holds off the collector, so long copies go in pieces. */
    static final long PIECE = 64 << 20;

    private HostCopy() {}

    /** Copies bytes. The ranges must be the same or not overlap. */
    public static void copy(Memory from, long fromOffset, Memory to, long toOffset, long bytes) {
        long source = from.locate(fromOffset, bytes);
        long target = to.locate(toOffset, bytes);
        boolean few = bytes <= FEW_WORDS * WORD && bytes % WORD == 0;
        if (!few || !WordCopy.tryCopy(from, source, WORD, to, target, WORD, (int) bytes / WORD)) {
            copyInBulk(from, source, to, target, bytes);
        }
    }

    /** Copies without bringing the target into this core's caches, since another core reads it or it would not fit. */
    public static void stream(Memory from, long fromOffset, Memory to, long toOffset, int bytes) {
        RawMemory.stream(from.array(), from.locate(fromOffset, bytes), to.array(), to.locate(toOffset, bytes), bytes);
    }

    /** Copies equally spaced blocks. A stride is the distance between the starts of two blocks, and may be negative. */
    public static void copyStrided(
            Memory from,
            long fromOffset,
            long fromStride,
            Memory to,
            long toOffset,
            long toStride,
            long blockBytes,
            long blocks) {
        if (blocks == 1) {
            copy(from, fromOffset, to, toOffset, blockBytes);
        } else if (blocks > 1) {
            long source = locateBlocks(from, fromOffset, fromStride, blockBytes, blocks);
            long target = locateBlocks(to, toOffset, toStride, blockBytes, blocks);
            boolean few = blockBytes == WORD && blocks <= FEW_STRIDED_WORDS;
            if (!few || !WordCopy.tryCopy(from, source, fromStride, to, target, toStride, (int) blocks)) {
                RawMemory.moveStrided(
                        from.array(), source, fromStride, to.array(), target, toStride, blockBytes, blocks);
            }
        }
    }

    /**
     * Copies between the blocks of a table, repeated {@code stride} apart from {@code origin} on, and their packed form.
     *
     * @param position how many packed bytes of the blocks to skip
     * @param outward whether to copy from the blocks to {@code packed}, or the other way
     */
    public static void copyListed(
            Memory spread,
            long origin,
            BlockTable table,
            long stride,
            long position,
            Memory packed,
            long packedOffset,
            long bytes,
            boolean outward) {
        long rest = Math.floorMod(position, table.size());
        long lowest = origin + position / table.size() * stride + table.lowest;
        long rounds = (rest + bytes - 1) / table.size() + 1;
        long first = locateBlocks(spread, lowest, stride, table.highest - table.lowest, rounds) - table.lowest;
        long target = packed.locate(packedOffset, bytes);
        int block = table.blockAt(rest);
        RawMemory.moveListed(
                spread.array(),
                first,
                stride,
                table.entries,
                table.blocks(),
                block,
                rest,
                packed.array(),
                target,
                bytes,
                outward);
    }

    private static void copyInBulk(Memory from, long source, Memory to, long target, long bytes) {
        if (bytes == 0 || (bytes <= JAVA_COPY_LIMIT && copyInJava(from, source, to, target, (int) bytes))) {
            return;
        }
        for (long done = 0; done < bytes; done += PIECE) {
            RawMemory.move(from.array(), source + done, to.array(), target + done, Math.min(PIECE, bytes - done));
        }
    }

    private static long locateBlocks(Memory memory, long offset, long stride, long blockBytes, long blocks) {
        memory.locate(Math.addExact(offset, Math.multiplyExact(stride, blocks - 1)), blockBytes);
        return memory.locate(offset, blockBytes);
    }

    private static boolean copyInJava(Memory from, long source, Memory to, long target, int bytes) {
        Object fromArray = from.array();
        Object toArray = to.array();
        if (fromArray == null && toArray == null) {
            Window.bytesAround(target)
                    .put(Window.index(target), Window.bytesAround(source), Window.index(source), bytes);
            return true;
        }
        if (fromArray != null && toArray == null && Window.canCopy(from.element(), source, target, bytes)) {
            Window.around(target).write(target, from.element(), fromArray, source, bytes);
            return true;
        }
        if (fromArray == null && toArray != null && Window.canCopy(to.element(), target, source, bytes)) {
            Window.around(source).read(source, to.element(), toArray, target, bytes);
            return true;
        }
        if (fromArray != null
                && toArray != null
                && fromArray.getClass() == toArray.getClass()
                && Window.canCopy(to.element(), source, target, bytes)) {
            int shift = to.element().shift;
            System.arraycopy(fromArray, (int) (source >> shift), toArray, (int) (target >> shift), bytes >> shift);
            return true;
        }
        return false;
    }
}

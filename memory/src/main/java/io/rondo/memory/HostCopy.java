package io.rondo.memory;

/** Copies between spans of host memory, of any kinds and element types, at any byte offsets. */
public final class HostCopy {
    /** A native call on an array holds off the collector, so long copies go in pieces. */
    static final long PIECE = 64 << 20;

    private HostCopy() {}

    /** Copies bytes. The ranges must be the same or not overlap. */
    public static void copy(Memory from, long fromOffset, Memory to, long toOffset, long bytes) {
        long source = from.locate(fromOffset, bytes);
        long target = to.locate(toOffset, bytes);
        for (long done = 0; done < bytes; done += PIECE) {
            RawMemory.move(from.array(), source + done, to.array(), target + done, Math.min(PIECE, bytes - done));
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
            RawMemory.moveStrided(from.array(), source, fromStride, to.array(), target, toStride, blockBytes, blocks);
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

    /**
     * Has the kernel copy a span to an address in another process if {@code outward}, and else fill it from there.
     *
     * @return 0 or {@code -errno}
     */
    public static int copyAcross(Memory local, int pid, long address, boolean outward) {
        long start = local.locate(0, local.size());
        int result = 0;
        for (long done = 0; result == 0 && done < local.size(); done += PIECE) {
            long piece = Math.min(PIECE, local.size() - done);
            result = RawMemory.moveAcross(pid, address + done, local.array(), start + done, piece, outward);
        }
        return result;
    }

    private static long locateBlocks(Memory memory, long offset, long stride, long blockBytes, long blocks) {
        memory.locate(Math.addExact(offset, Math.multiplyExact(stride, blocks - 1)), blockBytes);
        return memory.locate(offset, blockBytes);
    }
}

package io.rondo.cuda;

import io.rondo.memory.Memory;
import java.nio.ByteBuffer;

/** The argument of the kernels in {@code copy.cu}: the copies that the next launch will run. */
final class CopyTable {
    static final int FEW = 4;
    static final int CAPACITY = 84;
    static final long MOST_BLOCKS = Integer.MAX_VALUE;

    private static final int COUNT = CopyStream.TICKET_BYTES;
    private static final int COPIES = COUNT + Long.BYTES;
    private static final int FROM = 0;
    private static final int TO = 8;
    private static final int FROM_STRIDE = 16;
    private static final int TO_STRIDE = 24;
    private static final int BLOCK_BYTES = 32;
    private static final int BLOCKS = 40;
    private static final int FIRST_GROUP = 44;
    private static final int COPY_BYTES = 48;

    /** What a group moves with one batch of loads per thread. */
    private static final long LEAST_GROUP_BYTES = CopyStream.THREADS * 64L;

    /** Several times what the largest GPUs run at once, so that the last groups leave little of one idle. */
    private static final long MOST_GROUPS = 8192;

    private final Memory argument = Memory.allocate(COPIES + CAPACITY * COPY_BYTES);
    private final ByteBuffer fields = argument.asByteBuffer(0, (int) argument.size());
    private final long[] sizes = new long[CAPACITY];
    private int count;
    private long totalBytes;

    int count() {
        return count;
    }

    long bytes() {
        return totalBytes;
    }

    Memory argument() {
        return argument;
    }

    void add(long from, long fromStride, long to, long toStride, long blockBytes, long blocks) {
        int at = COPIES + count * COPY_BYTES;
        fields.putLong(at + FROM, from)
                .putLong(at + TO, to)
                .putLong(at + FROM_STRIDE, fromStride)
                .putLong(at + TO_STRIDE, toStride)
                .putLong(at + BLOCK_BYTES, blockBytes)
                .putInt(at + BLOCKS, (int) blocks);
        sizes[count++] = blockBytes * blocks;
        totalBytes += blockBytes * blocks;
    }

    /** Finishes the argument, giving each copy groups by its size, and starts a new table. Returns all the groups. */
    int seal() {
        long groupBytes = LEAST_GROUP_BYTES * (1 + totalBytes / (LEAST_GROUP_BYTES * MOST_GROUPS));
        int groups = 0;
        for (int i = 0; i < count; i++) {
            fields.putInt(COPIES + i * COPY_BYTES + FIRST_GROUP, groups);
            groups += (int) ((sizes[i] + groupBytes - 1) / groupBytes);
        }
        fields.putLong(COUNT, count);
        count = 0;
        totalBytes = 0;
        return groups;
    }

    void free() {
        argument.free();
    }
}

package io.rondo.memory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Native memory for temporary use, in sizes that are powers of two. Keeps a bounded amount for the next taker. */
public class BlockPool implements AutoCloseable {
    private static final int SMALLEST_BITS = 6;

    private final List<ArrayDeque<Memory>> idleBySize = new ArrayList<>();
    private final long keptLimit;

    private long kept;

    /** Makes a pool that frees, rather than keeps, what is given back beyond {@code keptLimit} bytes. */
    public BlockPool(long keptLimit) {
        this.keptLimit = keptLimit;
        for (int bits = 0; bits < Long.SIZE; bits++) {
            idleBySize.add(new ArrayDeque<>(1));
        }
    }

    /** A block of at least this size, with undefined contents. The taker must not point it elsewhere. */
    public Memory take(long bytes) {
        if (bytes > keptLimit) {
            return allocate(bytes);
        }
        int bits = sizeBits(bytes);
        Memory block = idleBySize.get(bits).pollLast();
        if (block == null) {
            return allocate(1L << bits);
        }
        kept -= block.size();
        return block;
    }

    public void give(Memory block) {
        if (kept + block.size() > keptLimit) {
            free(block);
        } else {
            kept += block.size();
            idleBySize.get(sizeBits(block.size())).addLast(block);
        }
    }

    @Override
    public void close() {
        for (ArrayDeque<Memory> idle : idleBySize) {
            while (!idle.isEmpty()) {
                free(idle.pop());
            }
        }
        kept = 0;
    }

    /** A pool of another kind of memory overrides this and {@link #free}. */
    protected Memory allocate(long bytes) {
        return Memory.allocate(bytes);
    }

    protected void free(Memory block) {
        block.free();
    }

    private static int sizeBits(long bytes) {
        return bytes <= 1 << SMALLEST_BITS ? SMALLEST_BITS : Long.SIZE - Long.numberOfLeadingZeros(bytes - 1);
    }
}

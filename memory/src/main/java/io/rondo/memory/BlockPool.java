package io.rondo.memory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** Native memory for temporary use, in sizes that are powers of two. Keeps a bounded amount for the next taker. */
public final class BlockPool implements AutoCloseable {
    private static final int SMALLEST_BITS = 6;

    private final List<ArrayDeque<Memory>> idleBySize = new ArrayList<>();
    private final long keptLimit;
    private final LongFunction<Memory> allocate;
    private final Consumer<Memory> free;
    private long kept;

    /** Makes a pool that frees, rather than keeps, what is given back beyond {@code keptLimit} bytes. */
    public BlockPool(long keptLimit) {
        this(keptLimit, Memory::allocate, Memory::free);
    }

    /** The same for another kind of memory than native. */
    public BlockPool(long keptLimit, LongFunction<Memory> allocate, Consumer<Memory> free) {
        this.keptLimit = keptLimit;
        this.allocate = allocate;
        this.free = free;
        for (int bits = 0; bits < Long.SIZE; bits++) {
            idleBySize.add(new ArrayDeque<>(1));
        }
    }

    /** A block of at least this size, with undefined contents. The taker must not point it elsewhere. */
    public Memory take(long bytes) {
        if (bytes > keptLimit) {
            return allocate.apply(bytes);
        }
        int bits = sizeBits(bytes);
        Memory block = idleBySize.get(bits).pollLast();
        if (block == null) {
            return allocate.apply(1L << bits);
        }
        kept -= block.size();
        return block;
    }

    public void give(Memory block) {
        if (kept + block.size() > keptLimit) {
            free.accept(block);
        } else {
            kept += block.size();
            idleBySize.get(sizeBits(block.size())).addLast(block);
        }
    }

    @Override
    public void close() {
        for (ArrayDeque<Memory> idle : idleBySize) {
            idle.forEach(free);
            idle.clear();
        }
        kept = 0;
    }

    private static int sizeBits(long bytes) {
        return bytes <= 1 << SMALLEST_BITS ? SMALLEST_BITS : Long.SIZE - Long.numberOfLeadingZeros(bytes - 1);
    }
}

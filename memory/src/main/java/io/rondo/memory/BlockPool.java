package io.rondo.memory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Native memory for temporary use, in sizes that are powers of two. Keeps a bounded amount for the next taker. */
public final class BlockPool implements AutoCloseable {
    private static final int SMALLEST_BITS = 6;

    private final List<ArrayDeque<Memory>> idleBySize = new ArrayList<>();
    private final long keptLimit;

    // Null for native memory: method references would cost Init milliseconds.
    private final @Nullable LongFunction<Memory> allocator;
    private final @Nullable Consumer<Memory> releaser;

    private long kept;

    /** Makes a pool that frees, rather than keeps, what is given back beyond {@code keptLimit} bytes. */
    public BlockPool(long keptLimit) {
        this(keptLimit, null, null);
    }

    /** The same for another kind of memory than native. */
    public BlockPool(long keptLimit, @Nullable LongFunction<Memory> allocator, @Nullable Consumer<Memory> releaser) {
        this.keptLimit = keptLimit;
        this.allocator = allocator;
        this.releaser = releaser;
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

    private Memory allocate(long bytes) {
        return allocator == null ? Memory.allocate(bytes) : allocator.apply(bytes);
    }

    private void free(Memory block) {
        if (releaser == null) {
            block.free();
        } else {
            releaser.accept(block);
        }
    }

    private static int sizeBits(long bytes) {
        return bytes <= 1 << SMALLEST_BITS ? SMALLEST_BITS : Long.SIZE - Long.numberOfLeadingZeros(bytes - 1);
    }
}

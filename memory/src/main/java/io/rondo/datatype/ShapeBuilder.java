package io.rondo.datatype;

import io.rondo.memory.BlockTable;
import java.util.ArrayList;
import java.util.List;

/** Joins shapes into one. Neighbours that are too small for visits of their own share a table. */
final class ShapeBuilder {
    /** Spelling out the blocks of parts stops at this many, so that memory stays in proportion to the arguments. */
    private static final long SPELLED_OUT_LIMIT = 1 << 20;

    private final List<Shape> parts = new ArrayList<>();
    private final List<Long> offsets = new ArrayList<>();
    private BlockTable.Builder pending = new BlockTable.Builder();
    private long pendingOffset;
    private long spelledOut;

    /** Appends a shape whose first block lies {@code offset} after the very first one. */
    void add(Shape shape, long offset) {
        // A table entry takes a fraction of the memory of a part, so a handful of blocks is always worth listing.
        if (shape.blocks() <= 4 || (shape.isFragmented() && spelledOut < SPELLED_OUT_LIMIT)) {
            if (pending.isEmpty()) {
                pendingOffset = offset;
            }
            shape.list(offset - pendingOffset, pending);
            spelledOut += shape.blocks();
        } else {
            flush();
            parts.add(shape);
            offsets.add(offset);
        }
    }

    /** The shape of all that was added, which must be something. */
    Shape build() {
        flush();
        if (parts.size() == 1) {
            return parts.get(0);
        }
        return new Shape.Sequence(
                parts.toArray(Shape[]::new),
                offsets.stream().mapToLong(Long::longValue).toArray());
    }

    private void flush() {
        if (!pending.isEmpty()) {
            parts.add(simplest(pending.build()));
            offsets.add(pendingOffset);
            pending = new BlockTable.Builder();
        }
    }

    private static Shape simplest(BlockTable table) {
        long stride = table.blocks() > 1 ? table.offset(1) : table.size();
        for (int block = 1; block < table.blocks(); block++) {
            if (table.bytes(block) != table.bytes(0) || table.offset(block) != block * stride) {
                return new Shape.Listed(table, 0, 1);
            }
        }
        return new Shape.Run(table.bytes(0), stride, table.blocks());
    }
}

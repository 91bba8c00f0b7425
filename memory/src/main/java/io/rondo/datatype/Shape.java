package io.rondo.datatype;

import io.rondo.datatype.Layout.Visitor;
import io.rondo.memory.BlockTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the blocks of a datatype lie, measured from the first one. It knows neither bounds nor basic types, so that
 * datatypes built in different ways collapse to the same few forms. A shape is immutable and never empty.
 */
sealed interface Shape {
    /** The bytes of data. */
    long size();

    long blocks();

    /** Visits some bytes of the packed form: one at least, and none past the end. */
    void walk(long origin, long position, long bytes, Visitor visitor);

    /** How many bytes of data lie below an offset, which is not negative. The blocks must ascend. */
    long bytesBelow(long offset);

    /** This shape {@code count} times, {@code stride} apart. The count is two at least. */
    default Shape repeat(long count, long stride) {
        return isFragmented() ? new Listed(toTable(), stride, count) : new Repeated(this, stride, count);
    }

    /** Whether the blocks are so few and short that a visit of their own would cost more than copying them. */
    default boolean isFragmented() {
        return blocks() <= 64 && size() / blocks() < 512;
    }

    /** Adds every block to a table. */
    default void list(long origin, BlockTable.Builder table) {
        walk(origin, 0, size(), (offset, blockBytes, stride, blocks) -> {
            for (long block = 0; block < blocks; block++) {
                table.add(offset + block * stride, blockBytes);
            }
        });
    }

    private BlockTable toTable() {
        BlockTable.Builder table = new BlockTable.Builder();
        list(0, table);
        return table.build();
    }

    /** Equal blocks, equally spaced. */
    record Run(long blockBytes, long stride, long blocks) implements Shape {
        static Run block(long bytes) {
            return new Run(bytes, bytes, 1);
        }

        @Override
        public long size() {
            return blockBytes * blocks;
        }

        @Override
        public long bytesBelow(long offset) {
            long block = blocks == 1 ? 0 : Math.min(offset / stride, blocks - 1);
            return block * blockBytes + Math.min(blockBytes, offset - block * stride);
        }

        @Override
        public Shape repeat(long count, long step) {
            if (blocks == 1) {
                return step == blockBytes ? block(blockBytes * count) : new Run(blockBytes, step, count);
            }
            return step == stride * blocks
                    ? new Run(blockBytes, stride, blocks * count)
                    : Shape.super.repeat(count, step);
        }

        @Override
        public void walk(long origin, long position, long bytes, Visitor visitor) {
            long at = origin + position / blockBytes * stride;
            long skip = position % blockBytes;
            long left = bytes;
            if (skip > 0) {
                long head = Math.min(left, blockBytes - skip);
                visitor.visit(at + skip, head, head, 1);
                at += stride;
                left -= head;
            }
            long whole = left / blockBytes;
            if (whole > 0) {
                visitor.visit(at, blockBytes, stride, whole);
            }
            long tail = left - whole * blockBytes;
            if (tail > 0) {
                visitor.visit(at + whole * stride, tail, tail, 1);
            }
        }
    }

    /** Irregular blocks, the whole table of them repeated. */
    record Listed(BlockTable table, long stride, long rounds) implements Shape {
        @Override
        public long size() {
            return table.size() * rounds;
        }

        @Override
        public long blocks() {
            return table.blocks() * rounds;
        }

        @Override
        public long bytesBelow(long offset) {
            long round = rounds == 1 ? 0 : Math.min(offset / stride, rounds - 1);
            return round * table.size() + table.bytesBelow(offset - round * stride);
        }

        @Override
        public Shape repeat(long count, long step) {
            if (rounds == 1) {
                return new Listed(table, step, count);
            }
            return step == stride * rounds
                    ? new Listed(table, stride, rounds * count)
                    : Shape.super.repeat(count, step);
        }

        @Override
        public void walk(long origin, long position, long bytes, Visitor visitor) {
            visitor.visitListed(origin, table, stride, position, bytes);
        }
    }

    /** A shape worth a visit of its own, repeated. */
    record Repeated(Shape part, long stride, long rounds) implements Shape {
        @Override
        public long size() {
            return part.size() * rounds;
        }

        @Override
        public long blocks() {
            return part.blocks() * rounds;
        }

        @Override
        public long bytesBelow(long offset) {
            long round = Math.min(offset / stride, rounds - 1);
            return round * part.size() + part.bytesBelow(offset - round * stride);
        }

        @Override
        public Shape repeat(long count, long step) {
            return step == stride * rounds
                    ? new Repeated(part, stride, rounds * count)
                    : Shape.super.repeat(count, step);
        }

        @Override
        public void walk(long origin, long position, long bytes, Visitor visitor) {
            long partSize = part.size();
            long at = origin + position / partSize * stride;
            long skip = position % partSize;
            for (long left = bytes; left > 0; skip = 0, at += stride) {
                long length = Math.min(left, partSize - skip);
                part.walk(at, skip, length, visitor);
                left -= length;
            }
        }
    }

    /** Different shapes, one after another. */
    final class Sequence implements Shape {
        private final Shape[] parts;
        private final long[] offsets;

        /** Where each part starts in the packed form; then the size. */
        private final long[] positions;

        private final long blocks;

        Sequence(Shape[] parts, long[] offsets) {
            this.parts = parts;
            this.offsets = offsets;
            positions = new long[parts.length + 1];
            for (int i = 0; i < parts.length; i++) {
                positions[i + 1] = positions[i] + parts[i].size();
            }
            blocks = Arrays.stream(parts).mapToLong(Shape::blocks).sum();
        }

        @Override
        public long size() {
            return positions[parts.length];
        }

        @Override
        public long blocks() {
            return blocks;
        }

        @Override
        public long bytesBelow(long offset) {
            long below = 0;
            long rest = offset;
            Shape shape = this;
            while (shape instanceof Sequence sequence) {
                int found = Arrays.binarySearch(sequence.offsets, rest);
                int part = found >= 0 ? found : -found - 2;
                below += sequence.positions[part];
                rest -= sequence.offsets[part];
                shape = sequence.parts[part];
            }
            return below + shape.bytesBelow(rest);
        }

        /**
         * Sequences nest as deeply as the program's structs, so this does not recurse into them. Repetitions cannot
         * nest more than 63 deep, since each at least doubles the size.
         */
        @Override
        public void walk(long origin, long position, long bytes, Visitor visitor) {
            Rest rest = new Rest(this, origin, position, position + bytes, null);
            while (rest != null) {
                rest = rest.sequence.walkToNested(rest, visitor);
            }
        }

        /** Visits parts until one is a sequence, and returns what is left to visit. */
        private @Nullable Rest walkToNested(Rest rest, Visitor visitor) {
            int found = Arrays.binarySearch(positions, rest.from);
            for (int i = found >= 0 ? found : -found - 2; positions[i] < rest.to; i++) {
                long origin = rest.origin + offsets[i];
                long from = Math.max(rest.from, positions[i]);
                long to = Math.min(rest.to, positions[i + 1]);
                if (parts[i] instanceof Sequence nested) {
                    Rest after = to == rest.to ? rest.then : new Rest(this, rest.origin, to, rest.to, rest.then);
                    return new Rest(nested, origin, from - positions[i], to - positions[i], after);
                }
                parts[i].walk(origin, from - positions[i], to - from, visitor);
            }
            return rest.then;
        }

        /** A stack of ranges of packed bytes that are still to be visited. */
        private record Rest(
                Sequence sequence,
                long origin,
                long from,
                long to,
                @Nullable Rest then) {}
    }

    /** Joins shapes into one. Neighbours that are too small for visits of their own share a table. */
    final class Builder {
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
            return new Sequence(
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
                    return new Listed(table, 0, 1);
                }
            }
            return new Run(table.bytes(0), stride, table.blocks());
        }
    }
}

package io.rondo.datatype;

import io.rondo.datatype.Layout.Visitor;
import io.rondo.memory.BlockTable;
import java.util.Arrays;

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
        public void walk(long origin, long position, long bytes, Visitor visitor) {
            int found = Arrays.binarySearch(positions, position);
            long end = position + bytes;
            for (int i = found >= 0 ? found : -found - 2; positions[i] < end; i++) {
                long from = Math.max(position, positions[i]);
                parts[i].walk(
                        origin + offsets[i], from - positions[i], Math.min(end, positions[i + 1]) - from, visitor);
            }
        }
    }
}

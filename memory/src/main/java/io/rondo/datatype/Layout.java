package io.rondo.datatype;

import io.rondo.memory.BlockTable;

/**
 * Which bytes one element of a datatype covers, and in what order they travel. Immutable. All figures are bytes,
 * relative to the element's origin; element {@code i} has its origin {@code i * extent()} after the first one's.
 */
public interface Layout {
    /** Plain bytes: a count is a size. */
    Layout BYTE = new Dense(1);

    /** The bytes of data in one element. */
    long size();

    long lowerBound();

    long extent();

    /** The offset of the lowest byte that holds data. */
    long trueLowerBound();

    /** The distance from the lowest byte that holds data to just past the highest. */
    long trueExtent();

    /** Whether this many elements are a single block, in the order they travel. It then starts at the true lower bound. */
    boolean isContiguous(long count);

    /**
     * Visits, in order, the blocks that hold part of the packed form of consecutive elements. Finding the start takes
     * no time proportional to {@code position}, so a message can be packed in pieces with no state in between.
     *
     * @param origin the origin of the first element
     * @param position how many packed bytes to skip
     * @param bytes how many packed bytes to visit
     */
    void walk(long origin, long position, long bytes, Visitor visitor);

    /** Takes the blocks of a walk, as many equally spaced ones at a time as the layout allows. */
    @FunctionalInterface
    interface Visitor {
        void visit(long offset, long blockBytes, long stride, long blocks);

        /**
         * Takes {@code bytes} of the packed form of a table's blocks, repeated {@code stride} apart, from
         * {@code position} on. Unless overridden it hands them to {@link #visit} one by one.
         */
        default void visitListed(long origin, BlockTable table, long stride, long position, long bytes) {
            long roundOrigin = origin + position / table.size() * stride;
            int block = table.blockAt(position % table.size());
            long skip = position % table.size() - table.position(block);
            for (long left = bytes; left > 0; skip = 0) {
                long length = Math.min(left, table.bytes(block) - skip);
                visit(roundOrigin + table.offset(block) + skip, length, length, 1);
                left -= length;
                if (++block == table.blocks()) {
                    block = 0;
                    roundOrigin += stride;
                }
            }
        }
    }
}

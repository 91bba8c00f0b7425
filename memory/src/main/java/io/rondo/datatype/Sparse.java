package io.rondo.datatype;

/**
 * The layout of an element that has gaps in or around it.
 *
 * @param start the offset of the block that travels first
 * @param one the shape of one element
 * @param many the shape of as many elements as a message could hold
 */
record Sparse(
        long size,
        long lowerBound,
        long extent,
        long trueLowerBound,
        long trueExtent,
        long start,
        Shape one,
        Shape many)
        implements Layout {

    static Sparse of(long size, Bounds bounds, Bounds data, long start, Shape one) {
        long most = Long.MAX_VALUE / one.size();
        Shape many = most > 1 ? one.repeat(most, bounds.length()) : one;
        return new Sparse(size, bounds.low(), bounds.length(), data.low(), data.length(), start, one, many);
    }

    @Override
    public boolean isContiguous(long count) {
        return size == 0 || count == 0 || (count == 1 ? one : many).blocks() == 1;
    }

    @Override
    public void walk(long origin, long position, long bytes, Visitor visitor) {
        if (bytes > 0) {
            (position + bytes <= size ? one : many).walk(origin + start, position, bytes, visitor);
        }
    }
}

package io.rondo.datatype;

/** An element without gaps, such as a number. */
public record Dense(long size) implements Layout {
    @Override
    public long lowerBound() {
        return 0;
    }

    @Override
    public long extent() {
        return size;
    }

    @Override
    public long trueLowerBound() {
        return 0;
    }

    @Override
    public long trueExtent() {
        return size;
    }

    @Override
    public boolean isContiguous(long count) {
        return true;
    }

    @Override
    public void walk(long origin, long position, long bytes, Visitor visitor) {
        visitor.visit(origin + position, bytes, bytes, 1);
    }
}

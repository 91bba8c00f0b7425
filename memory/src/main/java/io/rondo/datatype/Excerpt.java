package io.rondo.datatype;

/** A range of the packed form of some elements with gaps, as one element. Its bounds are those of them all. */
public record Excerpt(Layout whole, long first, long size, long trueLowerBound, long trueExtent) implements Layout {
    public static Excerpt of(Layout whole, long count, long first, long size) {
        long last = (count - 1) * whole.extent();
        return new Excerpt(
                whole, first, size, whole.trueLowerBound() + Math.min(0, last), whole.trueExtent() + Math.abs(last));
    }

    @Override
    public long lowerBound() {
        return trueLowerBound;
    }

    @Override
    public long extent() {
        return trueExtent;
    }

    @Override
    public boolean isContiguous(long count) {
        return false;
    }

    @Override
    public void walk(long origin, long position, long bytes, Visitor visitor) {
        whole.walk(origin, first + position, bytes, visitor);
    }
}

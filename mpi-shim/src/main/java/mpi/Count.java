package mpi;

import org.jspecify.annotations.Nullable;

/** A number of elements that may be too large for an int. */
@SuppressWarnings({"rawtypes", "ComparableType"}) // Programs were compiled against the raw Comparable.
public final class Count implements Comparable {
    private long count;

    /** Holds a number. */
    public Count(long count) {
        this.count = count;
    }

    /** The number. */
    public long getCount() {
        return count;
    }

    /** Replaces the number. */
    public void setCount(long newCount) {
        count = newCount;
    }

    /** Orders by the number; the other object must be a {@code Count}. */
    @Override
    public int compareTo(Object other) {
        return Long.compare(count, ((Count) other).count);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Count that && count == that.count;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(count);
    }

    @Override
    public String toString() {
        return Long.toString(count);
    }
}

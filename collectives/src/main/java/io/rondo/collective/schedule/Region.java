package io.rondo.collective.schedule;

import io.rondo.datatype.Layout;
import java.util.ArrayList;
import java.util.List;

/** Consecutive elements in one of a schedule's places, the first with its origin at a byte offset. */
public record Region(Place place, long offset, Layout layout, long count) {
    /** Stands for a buffer that this rank does not have. */
    public static final Region NONE = new Region(Place.RECEIVE, 0, Layout.BYTE, 0);

    /** The size of the packed form. */
    public long bytes() {
        return layout.size() * count;
    }

    public boolean isEmpty() {
        return bytes() == 0;
    }

    /** Some of the elements: as many of the wanted ones as exist. */
    public Region slice(long first, long wanted) {
        long start = Math.min(first, count);
        return new Region(place, offset + start * layout.extent(), layout, Math.min(wanted, count - start));
    }

    /** This many elements from the same origin, which may be more than there were. */
    public Region resized(long newCount) {
        return new Region(place, offset, layout, newCount);
    }

    /** One of several consecutive parts whose counts differ by one at most, the longer ones first. */
    public Region part(int index, int parts) {
        long first = startOfPart(count, index, parts);
        return slice(first, startOfPart(count, index + 1, parts) - first);
    }

    /** All the {@link #part}s. */
    public List<Region> split(int parts) {
        List<Region> all = new ArrayList<>(parts);
        for (int index = 0; index < parts; index++) {
            all.add(part(index, parts));
        }
        return all;
    }

    /** As many as exist of some bytes of the packed form. All ranks can cut there, whatever their layouts. */
    public Region excerpt(long first, long wanted) {
        if (first == 0 && wanted >= bytes()) {
            return this;
        }
        if (isContiguous()) {
            return asBytes().slice(first, wanted);
        }
        long length = Math.min(wanted, bytes() - first);
        return length > 0 ? new Region(place, offset, Excerpt.of(layout, count, first, length), 1) : NONE;
    }

    /** The {@link #excerpt} from the start of one of several nearly equal parts up to the start of a later one. */
    public Region excerptOfParts(int firstPart, int endPart, int parts) {
        long first = startOfPart(bytes(), firstPart, parts);
        return excerpt(first, startOfPart(bytes(), endPart, parts) - first);
    }

    /** How many elements make so many bytes of data; at least one. Gaps do not count, since ranks may differ in them. */
    public long elementsIn(long bytes) {
        return Math.max(1, bytes / Math.max(1, layout.size()));
    }

    /** Whether any number of such elements lie in memory in their packed form, from the first one's origin on. */
    public boolean hasPlainElements() {
        return layout.isContiguous(2) && layout.trueLowerBound() == 0;
    }

    /** Whether both certainly name the same bytes in the same order. */
    @SuppressWarnings("ReferenceEquality") // Equal layouts that are different objects only cost a copy.
    public boolean sameAs(Region other) {
        if (place != other.place || bytes() != other.bytes()) {
            return false;
        }
        if (isContiguous() && other.isContiguous()) {
            return asBytes().offset == other.asBytes().offset;
        }
        return offset == other.offset && layout == other.layout;
    }

    boolean isContiguous() {
        return isEmpty() || layout.isContiguous(count);
    }

    /** The same memory as plain bytes, if it is contiguous. */
    Region asBytes() {
        return new Region(place, offset + layout.trueLowerBound(), Layout.BYTE, bytes());
    }

    private static long startOfPart(long total, int index, int parts) {
        return index * (total / parts) + Math.min(index, total % parts);
    }
}

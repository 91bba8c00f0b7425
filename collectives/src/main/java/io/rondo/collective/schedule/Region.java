package io.rondo.collective.schedule;

import io.rondo.datatype.Excerpt;
import io.rondo.datatype.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive elements in one of a schedule's places, the first with its origin at a byte offset.
 *
 * @param blocks the whole blocks that these are in every call, if any. A schedule that uses only such
 *     regions serves other counts too, so an algorithm whose steps depend on a size must cut the region that has it.
 */
public record Region(
        Place place,
        long offset,
        Layout layout,
        long count,
        @Nullable Blocks blocks) {
    /** The first so many places are scratch memory. */
    static final int SCRATCH_PLACES = 2;

    /** Stands for a buffer that this rank does not have. */
    public static final Region NONE = new Region(Place.RECEIVE, 0, Layout.BYTE, 0);

    private static final long SCRATCH_ALIGNMENT = 64;

    Region(Place place, long offset, Layout layout, long count) {
        this(place, offset, layout, count, null);
    }

    /** The greatest count of several regions. */
    public static long longest(List<Region> parts) {
        return parts.stream().mapToLong(Region::count).max().orElse(0);
    }

    /** The same slice of each. */
    public static List<Region> slices(List<Region> parts, long first, long count) {
        return parts.stream().map(part -> part.slice(first, count)).toList();
    }

    /** Where each would start if they lay end to end, by some measure of length; and last, where they would end. */
    public static long[] starts(List<Region> parts, ToLongFunction<Region> length) {
        long[] starts = new long[parts.size() + 1];
        for (int index = 0; index < parts.size(); index++) {
            starts[index + 1] = starts[index] + length.applyAsLong(parts.get(index));
        }
        return starts;
    }

    /** Parts that follow each other in one layout, as one region. */
    public static Region join(List<Region> parts) {
        Region first = parts.get(0);
        long count = starts(parts, Region::count)[parts.size()];
        Blocks from = first.blocks;
        Blocks last = parts.get(parts.size() - 1).blocks;
        Blocks all = from == null || last == null ? null : new Blocks(from.buffer, from.first, last.end, from.origin);
        return new Region(first.place, first.offset, first.layout, count, all);
    }

    static long totalBytes(List<Region> regions) {
        return starts(regions, Region::bytes)[regions.size()];
    }

    /** Elements in scratch memory that is free from {@code start} on. Their gaps and bounds get room too. */
    static Region inScratch(Place place, long start, Layout layout, long count) {
        long last = Math.max(0, count - 1) * layout.extent();
        long low = Math.min(0, Math.min(layout.lowerBound(), layout.trueLowerBound())) + Math.min(0, last);
        return new Region(place, start + aligned(-low), layout, count);
    }

    /** Where scratch memory is free again after a region from {@link #inScratch}. */
    long scratchEnd() {
        long last = Math.max(0, count - 1) * layout.extent();
        long bound = Math.max(0, layout.lowerBound()) + layout.extent();
        long high = Math.max(bound, layout.trueLowerBound() + layout.trueExtent()) + Math.max(0, last);
        return aligned(offset + Math.max(0, high));
    }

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

    /** Consecutive parts of this, as long as some others. If it is like their {@link #join}, whole blocks stay so. */
    public List<Region> cutLike(List<Region> models) {
        List<Region> parts = new ArrayList<>();
        long first = 0;
        for (Region model : models) {
            Blocks same = blocks == null || model.blocks == null ? null : model.blocks.from(blocks.origin);
            parts.add(slice(first, model.count).in(place, same));
            first += model.count;
        }
        return parts;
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
        return IntStream.range(0, parts).mapToObj(index -> part(index, parts)).toList();
    }

    /** As many as exist of some bytes of the packed form. All ranks can cut there, whatever their layouts. */
    public Region excerpt(long first, long wanted) {
        if (first == 0 && wanted >= bytes()) {
            return resized(count);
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
        if (blocks != null && other.blocks != null) {
            return place == other.place && blocks.sameAs(other.blocks);
        }
        if (place != other.place || bytes() != other.bytes()) {
            return false;
        }
        if (isContiguous() && other.isContiguous()) {
            return asBytes().offset == other.asBytes().offset;
        }
        return offset == other.offset && layout == other.layout;
    }

    Region in(Place newPlace, @Nullable Blocks newBlocks) {
        return new Region(newPlace, offset, layout, count, newBlocks);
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

    private static long aligned(long bytes) {
        return (bytes + SCRATCH_ALIGNMENT - 1) & -SCRATCH_ALIGNMENT;
    }

    /** The memories that a schedule speaks of. Each run says where they are. */
    public enum Place {
        /** Temporary memory, on the GPU if the call's buffers are. */
        SCRATCH,
        /** Temporary memory that the processor can touch. */
        HOST_SCRATCH,
        SEND,
        RECEIVE
    }

    /**
     * Consecutive blocks of a {@link BufferArgument}, or their image in another place, with the counts of whichever call runs.
     *
     * @param buffer {@code SEND} or {@code RECEIVE}
     * @param origin where in the region's place the image of that buffer starts
     */
    public record Blocks(Place buffer, int first, int end, long origin) {
        Blocks from(long newOrigin) {
            return new Blocks(buffer, first, end, newOrigin);
        }

        /** A record's own {@code equals} takes milliseconds to link. */
        boolean sameAs(Blocks other) {
            return buffer == other.buffer && first == other.first && end == other.end && origin == other.origin;
        }
    }
}

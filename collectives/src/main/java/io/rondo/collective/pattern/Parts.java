package io.rondo.collective.pattern;

import io.rondo.collective.schedule.Region;
import java.util.List;
import java.util.function.ToLongFunction;

/** Arithmetic on a buffer's blocks, one for each rank. */
public final class Parts {
    private Parts() {}

    /** The greatest count. */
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
    public static Region joined(List<Region> parts) {
        return parts.get(0).resized(starts(parts, Region::count)[parts.size()]);
    }
}

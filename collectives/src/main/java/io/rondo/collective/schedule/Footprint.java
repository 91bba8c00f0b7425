package io.rondo.collective.schedule;

import io.rondo.datatype.Layout;

/**
 * The temporary memory that holds some elements, gaps and bounds included.
 *
 * @param origin where in it the first element has its origin
 */
record Footprint(long origin, long bytes) {
    private static final long ALIGNMENT = 64;

    static Footprint of(Layout layout, long count) {
        long last = Math.max(0, count - 1) * layout.extent();
        long low = Math.min(0, Math.min(layout.lowerBound(), layout.trueLowerBound())) + Math.min(0, last);
        long bound = Math.max(0, layout.lowerBound()) + layout.extent();
        long high = Math.max(bound, layout.trueLowerBound() + layout.trueExtent()) + Math.max(0, last);
        long origin = aligned(-low);
        return new Footprint(origin, aligned(origin + Math.max(0, high)));
    }

    private static long aligned(long bytes) {
        return (bytes + ALIGNMENT - 1) & -ALIGNMENT;
    }
}

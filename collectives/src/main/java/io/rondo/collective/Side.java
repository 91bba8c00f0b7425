package io.rondo.collective;

import io.rondo.collective.schedule.Place;
import io.rondo.collective.schedule.Region;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sending or the receiving arguments of the call that is being made. Nothing here is copied. */
final class Side {
    private final Place place;

    @Nullable
    Payload buffer;

    int @Nullable [] counts;
    int @Nullable [] displacements;
    Layout @Nullable [] layouts;

    Side(Place place) {
        this.place = place;
    }

    @SuppressWarnings("ReferenceEquality") // Skips a collector's barrier, as Memory does.
    void set(@Nullable Payload payload) {
        if (buffer != payload) {
            buffer = payload;
        }
        divide(null, null, null);
    }

    void divide(int @Nullable [] newCounts, int @Nullable [] newDisplacements, Layout @Nullable [] newLayouts) {
        counts = newCounts;
        displacements = newDisplacements;
        layouts = newLayouts;
    }

    boolean isAbsent() {
        return buffer == null;
    }

    boolean onDevice() {
        return buffer != null && buffer.memory().onDevice();
    }

    /** The buffer as one region. */
    Region whole() {
        return buffer == null ? Region.NONE : new Region(place, 0, buffer.layout(), buffer.count());
    }

    /** The buffer as a block for each of so many ranks. */
    List<Region> blocks(int ranks) {
        Region whole = whole();
        List<Region> blocks = new ArrayList<>(ranks);
        for (int rank = 0; rank < ranks; rank++) {
            long count = counts == null ? whole.count() : counts[rank];
            long displacement = displacements == null ? rank * count : displacements[rank];
            blocks.add(
                    layouts == null
                            ? new Region(place, displacement * whole.layout().extent(), whole.layout(), count)
                            : new Region(place, displacement, layouts[rank], count));
        }
        return blocks;
    }
}

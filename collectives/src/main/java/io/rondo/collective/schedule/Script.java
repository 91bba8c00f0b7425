package io.rondo.collective.schedule;

import io.rondo.collective.node.CollectiveSegment;
import io.rondo.datatype.Layout;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A schedule while it is being written: what all the views of one {@link ScheduleBuilder} add to. */
final class Script {
    final Engine engine;
    final CommState venue;
    final boolean commutative;
    final boolean onDevice;
    final List<Step> steps = new ArrayList<>();

    /** The transfers that no step waits for yet. */
    final Set<Transfer> open = new LinkedHashSet<>();

    final Stack scratch = new Stack(Place.SCRATCH);
    final Stack hostScratch = new Stack(Place.HOST_SCRATCH);

    /** The board of the shared-memory algorithm that is being written, or was last. */
    @Nullable
    CollectiveSegment board;

    /** The element of a reduction on a board, unless it is plain bytes. */
    @Nullable
    Layout gappedElement;

    Script(CommState venue, boolean commutative, boolean onDevice) {
        this.engine = venue.engine;
        this.venue = venue;
        this.commutative = commutative;
        this.onDevice = onDevice;
    }

    void await(Transfer transfer) {
        if (open.remove(transfer)) {
            steps.add(transfer.end());
        }
    }

    void awaitAll() {
        open.forEach(transfer -> steps.add(transfer.end()));
        open.clear();
    }

    /** Writes steps that leave nothing behind: no open transfer, and no scratch memory in use. */
    void scope(Runnable body) {
        long scratchMark = scratch.used;
        long hostMark = hostScratch.used;
        body.run();
        awaitAll();
        scratch.used = scratchMark;
        hostScratch.used = hostMark;
    }

    /** Writes steps that run only if the answer is yes. */
    void when(Branch question, Runnable yes) {
        steps.add(question);
        scope(yes);
        question.skipTo(steps.size());
    }

    void either(Branch question, Runnable yes, Runnable no) {
        Branch toEnd = Branch.jump();
        when(question, () -> {
            scope(yes);
            steps.add(toEnd);
        });
        scope(no);
        toEnd.skipTo(steps.size());
    }

    /** Hands out one kind of scratch memory. */
    static final class Stack {
        private final Place place;
        private long used;
        private long peak;

        Stack(Place place) {
            this.place = place;
        }

        Region take(Layout layout, long count) {
            Footprint footprint = Footprint.of(layout, count);
            Region region = new Region(place, used + footprint.origin(), layout, count);
            used += footprint.bytes();
            peak = Math.max(peak, used);
            return region;
        }

        long peak() {
            return peak;
        }
    }
}

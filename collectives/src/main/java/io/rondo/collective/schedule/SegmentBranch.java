package io.rondo.collective.schedule;

import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.CollectiveSegment.Answer;
import java.util.function.LongFunction;

/** A branch whose answer the ranks of a node find in their shared segment. */
public abstract class SegmentBranch extends Branch {
    protected final CollectiveSegment segment;

    protected SegmentBranch(CollectiveSegment segment) {
        this.segment = segment;
    }

    static Branch asking(CollectiveSegment segment, LongFunction<Answer> aboutCall) {
        return new SegmentBranch(segment) {
            @Override
            protected Answer ask(Schedule run) {
                return aboutCall.apply(run.number());
            }
        };
    }

    @Override
    protected int[] awaitedRanks() {
        return segment.awaited();
    }

    @Override
    final boolean needsPeersInCall() {
        return !segment.isOpen() || !segment.flags().waitsForRoom();
    }
}

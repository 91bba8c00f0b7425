package io.rondo.collective.schedule;

import io.rondo.collective.segment.CollectiveSegment;
import org.jspecify.annotations.Nullable;

/**
 * One way to do a collective. It holds no state. The costs that algorithms state are for p ranks and n bytes, with α
 * the time of a message, β the time per byte sent and γ the time per byte reduced.
 */
public interface Algorithm {
    /** Writes this rank's steps. Transfers that it leaves open are awaited at its end. */
    void write(ScheduleBuilder schedule, Call call);

    /** What does this one's work where the ranks got no shared segment; null if any algorithm without one would do. */
    default @Nullable Algorithm standIn(CollectiveSegment refused) {
        return null;
    }

    /** Whether it begins with a {@link VotingBranch} of its own, and {@link Schedule#count}s only the calls that pass. */
    default boolean votes() {
        return false;
    }
}

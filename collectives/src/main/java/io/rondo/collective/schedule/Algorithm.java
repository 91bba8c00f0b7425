package io.rondo.collective.schedule;

import io.rondo.collective.node.CollectiveSegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One way to do a collective. It holds no state. The costs that algorithms state are for p ranks and n bytes, with α
 * the time of a message, β the time per byte sent and γ the time per byte reduced.
 */
public abstract class Algorithm {
    private final String name;
    private final List<Need> needs;

    protected Algorithm(String name, Need... needs) {
        this.name = name;
        this.needs = List.of(needs);
    }

    /** Its name in settings and reports. */
    public final String name() {
        return name;
    }

    /** What it needs and does not find in a situation; null if it can serve. */
    public final @Nullable Need unmetNeed(Situation situation) {
        for (Need need : needs) {
            if (!need.isMetIn(situation)) {
                return need;
            }
        }
        return null;
    }

    /** Writes this rank's steps. Transfers that it leaves open are awaited at its end. */
    public abstract void write(ScheduleBuilder plan, Call call);

    /** What does this one's work where the ranks got no board; null if any algorithm without one would do. */
    protected @Nullable Algorithm standIn(CollectiveSegment refused) {
        return null;
    }

    final boolean usesSharedMemory() {
        return needs.contains(Need.SHARED_MEMORY);
    }
}

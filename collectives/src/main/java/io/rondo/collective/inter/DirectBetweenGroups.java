package io.rondo.collective.inter;

import io.rondo.collective.pattern.Star;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Gathers, scatters and exchanges between two groups: each block goes straight from its sender to its receiver. A side
 * lists a block for each remote rank, empty where nothing travels.
 *
 * <p>Serves any such call. Cost, for q remote ranks and blocks of n bytes: at most q (α + nβ).
 */
public final class DirectBetweenGroups extends Algorithm {
    public DirectBetweenGroups() {
        super("inter_direct");
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        Star.receive(plan.remote(), call.outputs(), Star.NOBODY);
        Star.send(plan.remote(), call.inputs(), Star.NOBODY);
    }
}

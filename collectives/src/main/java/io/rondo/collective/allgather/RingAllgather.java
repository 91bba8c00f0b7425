package io.rondo.collective.allgather;

import io.rondo.collective.pattern.Ring;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Blocks go round a ring, straight from one receive buffer to the next.
 *
 * <p>Serves any call, the v form too. Cost, for blocks of n bytes: (p − 1)(α + nβ).
 */
public final class RingAllgather extends Algorithm {
    public RingAllgather() {
        super("ring");
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        Ring.allgather(plan, call.input(), call.outputs());
    }
}

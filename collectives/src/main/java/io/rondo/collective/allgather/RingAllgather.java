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
public final class RingAllgather implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        Ring.allgather(schedule, call.input(), call.outputs());
    }
}

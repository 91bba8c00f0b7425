package io.rondo.collective.reducescatter;

import io.rondo.collective.pattern.Ring;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Each rank's part goes round a ring, in segments, and gathers everyone's operand on the way to that rank.
 *
 * <p>Needs a commutative operation. Cost: (p − 1) α + (p − 1)/p (nβ + nγ).
 */
public final class RingReduceScatter implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        Ring.reduceScatter(schedule, call.inputs(), call.output());
    }
}

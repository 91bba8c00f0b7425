package io.rondo.collective.scatter;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * The root sends every rank its block.
 *
 * <p>Serves any call, the v form too. Cost, for blocks of n bytes: (p − 1)(α + nβ) at the root, one message elsewhere.
 */
public final class LinearScatter implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        if (schedule.rank() == call.root()) {
            schedule.sendEach(call.inputs(), call.root());
            schedule.copy(call.inputs().get(call.root()), call.output());
        } else {
            schedule.receive(call.root(), call.output());
        }
    }
}

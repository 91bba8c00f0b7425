package io.rondo.collective.gather;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Every rank sends its block straight to the root.
 *
 * <p>Serves any call, the v form too. Cost, for blocks of n bytes: (p − 1)(α + nβ) at the root, one message elsewhere.
 */
public final class LinearGather implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        if (schedule.rank() == call.root()) {
            schedule.receiveEach(call.outputs(), call.root());
            schedule.copy(call.input(), call.outputs().get(call.root()));
        } else {
            schedule.send(call.root(), call.input());
        }
    }
}

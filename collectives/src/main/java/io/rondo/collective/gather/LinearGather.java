package io.rondo.collective.gather;

import io.rondo.collective.pattern.Star;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Every rank sends its block straight to the root.
 *
 * <p>Serves any call, the v form too. Cost, for blocks of n bytes: (p − 1)(α + nβ) at the root, one message elsewhere.
 */
public final class LinearGather extends Algorithm {
    public LinearGather() {
        super("linear");
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        if (plan.rank() == call.root()) {
            Star.receive(plan, call.outputs(), call.root());
            plan.copy(call.input(), call.outputs().get(call.root()));
        } else {
            plan.send(call.root(), call.input());
        }
    }
}

package io.rondo.collective.scatter;

import io.rondo.collective.pattern.Star;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * The root sends every rank its block.
 *
 * <p>Serves any call, the v form too. Cost, for blocks of n bytes: (p − 1)(α + nβ) at the root, one message elsewhere.
 */
public final class LinearScatter extends Algorithm {
    public LinearScatter() {
        super("linear");
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        if (plan.rank() == call.root()) {
            Star.send(plan, call.inputs(), call.root());
            plan.copy(call.inputs().get(call.root()), call.output());
        } else {
            plan.receive(call.root(), call.output());
        }
    }
}

package io.rondo.collective.bcast;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Plan;
import io.rondo.collective.schedule.Region;

/** A broadcast that cuts the data into pieces. It cuts the packed bytes, since ranks may use different layouts. */
abstract class PiecewiseBcast extends Algorithm {
    PiecewiseBcast(String name) {
        super(name);
    }

    /** Broadcasts plain bytes from rank 0. */
    abstract void spread(Plan plan, Region bytes);

    @Override
    public final void write(Plan all, Call call) {
        Plan plan = all.startingAt(call.root());
        Region bytes = plan.packed(call.output());
        if (plan.rank() == 0) {
            plan.copy(call.output(), bytes);
        }
        spread(plan, bytes);
        if (plan.rank() != 0) {
            plan.copy(bytes, call.output());
        }
    }
}

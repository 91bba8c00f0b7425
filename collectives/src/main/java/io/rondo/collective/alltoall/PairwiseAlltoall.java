package io.rondo.collective.alltoall;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * In step k each rank sends to the rank k places on and receives from the one k places back, so no rank ever has two
 * senders at once.
 *
 * <p>Serves any call, the v and w forms too. Cost, for blocks of n bytes: (p − 1)(α + nβ).
 */
public final class PairwiseAlltoall extends Algorithm {
    public PairwiseAlltoall() {
        super("pairwise");
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        plan.copy(call.inputs().get(plan.rank()), call.outputs().get(plan.rank()));
        for (int step = 1; step < plan.size(); step++) {
            int to = plan.next(step);
            int from = plan.next(-step);
            plan.exchange(to, call.inputs().get(to), from, call.outputs().get(from));
        }
    }
}

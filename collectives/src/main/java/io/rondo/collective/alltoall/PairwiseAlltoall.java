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
public final class PairwiseAlltoall implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        schedule.copy(call.inputs().get(schedule.rank()), call.outputs().get(schedule.rank()));
        for (int step = 1; step < schedule.size(); step++) {
            int to = schedule.next(step);
            int from = schedule.next(-step);
            schedule.exchange(to, call.inputs().get(to), from, call.outputs().get(from));
        }
    }
}

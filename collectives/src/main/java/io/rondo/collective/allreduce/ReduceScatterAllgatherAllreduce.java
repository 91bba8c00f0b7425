package io.rondo.collective.allreduce;

import io.rondo.collective.pattern.Halving;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Recursive {@link Halving} leaves each rank a share of the result, and recursive doubling gives all ranks all shares.
 *
 * <p>Serves any call. Cost: 2 lg p α + (p − 1)/p (2nβ + nγ), and 2α + 2nβ + nγ more unless p is a power of two.
 */
public final class ReduceScatterAllgatherAllreduce implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        schedule.inSegments(call.input(), call.output(), (input, output) -> Halving.allreduce(schedule, input, output));
    }
}

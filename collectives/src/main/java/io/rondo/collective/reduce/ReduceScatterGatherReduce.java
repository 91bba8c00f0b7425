package io.rondo.collective.reduce;

import io.rondo.collective.pattern.Halving;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Recursive {@link Halving} leaves each rank a share of the result, and the shares are gathered at the root.
 *
 * <p>Serves any call. Cost: 2 lg p α + (p − 1)/p (2nβ + nγ), and α + nβ + nγ more unless p is a power of two.
 */
public final class ReduceScatterGatherReduce implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        schedule.inSegments(call.input(), call.output(), (in, out) -> Halving.reduce(schedule, in, out, call.root()));
    }
}

package io.rondo.collective.allreduce;

import io.rondo.collective.allgather.RingAllgather;
import io.rondo.collective.reducescatter.RingReduceScatter;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.List;

/**
 * Each rank's part of the vector goes round a ring, in segments, and gathers everyone's operand; the finished parts go
 * round once more. Every rank receives 2 (p − 1)/p of the vector, which is the least possible.
 *
 * <p>Needs a commutative operation. Cost: 2 (p − 1) α + (p − 1)/p (2nβ + nγ), less what segments overlap.
 */
public final class RingAllreduce implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        List<Region> results = call.output().split(schedule.size());
        List<Region> own = List.of(results.get(schedule.rank()));
        List<Region> parts = call.input().split(schedule.size());
        new RingReduceScatter().write(schedule, new Call(CollectiveKind.REDUCE_SCATTER, parts, own, 0));
        new RingAllgather().write(schedule, new Call(CollectiveKind.ALLGATHERV, own, results, 0));
    }
}

package io.rondo.collective.reducescatter;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * All ranks compute the whole result, a segment at a time, and each keeps its part. That is quick in shared memory, crosses
 * the network once for a whole node, and keeps the operands in rank order. In place, a result covers only input that has
 * been reduced by then.
 *
 * <p>Serves any call. Cost: an allreduce of n bytes.
 */
public final class AllreduceReduceScatter implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        Region vector = Region.join(call.inputs());
        if (schedule.isAtMost(call, schedule.parameters().segmentBytes())) {
            Region sum = schedule.scratchLike(vector);
            schedule.run(Call.allreduce(vector, sum));
            schedule.copy(sum.cutLike(call.inputs()).get(schedule.rank()), call.output());
            return;
        }
        long ownStart = Region.starts(call.inputs(), Region::count)[schedule.rank()];
        long length = vector.elementsIn(schedule.parameters().segmentBytes());
        for (long first = 0; first < vector.count(); first += length) {
            Region operand = vector.slice(first, length);
            long lead = ownStart - first;
            schedule.scope(() -> {
                Region sum = schedule.scratchLike(operand);
                schedule.run(Call.allreduce(operand, sum));
                Region rest = sum.slice(Math.max(0, lead), sum.count());
                Region result = call.output().slice(Math.max(0, -lead), rest.count());
                schedule.copy(rest.resized(result.count()), result);
            });
        }
    }
}

package io.rondo.collective.reducescatter;

import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.List;

/**
 * All ranks compute the whole result, and each keeps its part. That is quick in shared memory, and keeps the operands in
 * rank order.
 *
 * <p>Serves any call. Cost: an allreduce of n bytes.
 */
public final class AllreduceReduceScatter extends SegmentedReduceScatter {
    @Override
    void writeSegment(ScheduleBuilder schedule, List<Region> parts, Region result) {
        Region vector = Region.join(parts);
        schedule.run(Call.allreduce(vector, vector));
        schedule.copy(parts.get(schedule.rank()), result);
    }
}

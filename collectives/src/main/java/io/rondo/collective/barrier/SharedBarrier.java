package io.rondo.collective.barrier;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.schedule.SegmentStep;

/**
 * Each rank sets its flag in the shared segment, and waits for everyone else's.
 *
 * <p>Needs shared memory. Cost: one cache line written and p − 1 read, side by side.
 */
public final class SharedBarrier implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        schedule.inSharedMemory(Region.NONE, Region.NONE, new SegmentStep(schedule.segment()) {
            @Override
            protected int source(long phase) {
                return EVERYONE;
            }
        });
    }
}

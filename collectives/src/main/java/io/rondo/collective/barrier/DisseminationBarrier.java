package io.rondo.collective.barrier;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * In round k each rank signals the rank 2^k places on, and hears from the one 2^k places back. After the last round it
 * has heard, at first or second hand, from all (Hensgen, Finkel and Manber).
 *
 * <p>Serves any call. Cost: ⌈lg p⌉ α.
 */
public final class DisseminationBarrier implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        schedule.signalEveryone();
    }
}

package io.rondo.collective.scan;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * In round k each rank passes the reduction of the 2^k ranks up to itself to the rank 2^k places on, which puts it in front
 * of its own (Hillis and Steele). An exclusive scan keeps a second such sum, without the rank's own input.
 *
 * <p>Serves any call. Cost: ⌈lg p⌉ (α + nβ + nγ), with twice the arithmetic if exclusive.
 */
public final class RecursiveDoublingScan implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        schedule.inSegments(call.input(), call.output(), (input, output) -> {
            if (call.kind() == CollectiveKind.SCAN) {
                scan(schedule, input, output, Region.NONE);
            } else {
                scan(schedule, input, schedule.scratchLike(input), output);
            }
        });
    }

    private static void scan(ScheduleBuilder schedule, Region input, Region inclusive, Region exclusive) {
        Region incoming = schedule.scratchLike(input);
        schedule.copy(input, inclusive);
        for (int distance = 1; distance < schedule.size(); distance *= 2) {
            boolean sends = schedule.rank() + distance < schedule.size();
            Region before = schedule.rank() >= distance ? incoming : Region.NONE;
            schedule.exchange(
                    schedule.next(distance), sends ? inclusive : Region.NONE, schedule.next(-distance), before);
            if (!before.isEmpty()) {
                schedule.combine(before, inclusive, inclusive);
                if (distance > 1) {
                    schedule.combine(before, exclusive, exclusive);
                } else if (!exclusive.isEmpty()) {
                    schedule.copy(before, exclusive);
                }
            }
        }
    }
}

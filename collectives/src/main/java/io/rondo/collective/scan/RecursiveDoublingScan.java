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
public final class RecursiveDoublingScan extends Algorithm {
    public RecursiveDoublingScan() {
        super("recursive_doubling");
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        plan.inSegments(call.input(), call.output(), (input, output) -> {
            if (call.kind() == CollectiveKind.SCAN) {
                scan(plan, input, output, Region.NONE);
            } else {
                scan(plan, input, plan.scratchLike(input), output);
            }
        });
    }

    private static void scan(ScheduleBuilder plan, Region input, Region inclusive, Region exclusive) {
        Region incoming = plan.scratchLike(input);
        plan.copy(input, inclusive);
        for (int distance = 1; distance < plan.size(); distance *= 2) {
            boolean sends = plan.rank() + distance < plan.size();
            Region before = plan.rank() >= distance ? incoming : Region.NONE;
            plan.exchange(plan.next(distance), sends ? inclusive : Region.NONE, plan.next(-distance), before);
            if (!before.isEmpty()) {
                plan.combine(before, inclusive, inclusive);
                if (distance > 1) {
                    plan.combine(before, exclusive, exclusive);
                } else if (!exclusive.isEmpty()) {
                    plan.copy(before, exclusive);
                }
            }
        }
    }
}

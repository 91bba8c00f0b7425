package io.rondo.collective.intercomm;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Barrier, broadcast and reductions between two groups. Each group works among its own ranks, and only its leader, rank 0,
 * or the root talks to the other group.
 *
 * <p>Serves any such call. Cost: α + nβ, and one or two collectives within a group.
 */
public final class ThroughLeaders implements Algorithm {
    private static final int LEADER = 0;

    /** A negative root means the root's own group, where all other ranks have empty regions. */
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        switch (call.kind()) {
            case BARRIER -> barrier(schedule);
            case BCAST -> bcast(schedule, call.output(), call.root());
            case REDUCE ->
                schedule.inSegments(
                        call.root() < 0 ? call.output() : call.input(),
                        call.output(),
                        (input, output) -> reduce(schedule, input, output, call.root()));
            case ALLREDUCE ->
                schedule.inSegments(call.input(), call.output(), (input, output) -> {
                    swapSums(schedule, input, output);
                    schedule.run(Call.bcast(output, LEADER));
                });
            default -> reduceScatter(schedule, call);
        }
    }

    private static void barrier(ScheduleBuilder schedule) {
        schedule.run(Call.barrier());
        if (schedule.rank() == LEADER) {
            schedule.remote().exchangeSignals(LEADER, LEADER);
        }
        schedule.run(Call.barrier());
    }

    private static void bcast(ScheduleBuilder schedule, Region data, int root) {
        if (root < 0) {
            schedule.remote().send(LEADER, data);
            return;
        }
        if (schedule.rank() == LEADER) {
            schedule.await(schedule.remote().receive(root, data));
        }
        schedule.run(Call.bcast(data, LEADER));
    }

    private static void reduce(ScheduleBuilder schedule, Region input, Region output, int root) {
        if (root < 0) {
            schedule.remote().receive(LEADER, output);
        } else {
            schedule.remote().send(root, groupSum(schedule, input));
        }
    }

    private static void reduceScatter(ScheduleBuilder schedule, Call call) {
        Region vector = Region.join(call.inputs());
        Region theirs = schedule.rank() == LEADER ? schedule.scratchLike(vector) : Region.NONE;
        schedule.inSegments(vector, theirs, (input, output) -> swapSums(schedule, input, output));
        schedule.run(new Call(CollectiveKind.SCATTERV, theirs.cutLike(call.inputs()), call.outputs(), LEADER));
    }

    /** Leaves the other group's sum with the leader. */
    private static void swapSums(ScheduleBuilder schedule, Region input, Region theirs) {
        Region sum = groupSum(schedule, input);
        if (schedule.rank() == LEADER) {
            schedule.remote().exchange(LEADER, sum, LEADER, theirs);
        }
    }

    /** Returns where the leader has this group's sum; empty on other ranks. */
    private static Region groupSum(ScheduleBuilder schedule, Region input) {
        Region sum = schedule.rank() == LEADER ? schedule.scratchLike(input) : Region.NONE;
        schedule.run(Call.reduce(input, sum, LEADER));
        return sum;
    }
}

package io.rondo.collective.inter;

import io.rondo.collective.pattern.Parts;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Barrier, broadcast and reductions between two groups. Each group works among its own ranks, and only its leader, rank 0,
 * or the root talks to the other group.
 *
 * <p>Serves any such call. Cost: α + nβ, and one or two collectives within a group.
 */
public final class ThroughLeaders extends Algorithm {
    private static final int LEADER = 0;

    public ThroughLeaders() {
        super("inter_leaders");
    }

    /** A negative root means the root's own group, where all other ranks have empty regions. */
    @Override
    public void write(ScheduleBuilder plan, Call call) {
        switch (call.kind()) {
            case BARRIER -> barrier(plan);
            case BCAST -> bcast(plan, call.output(), call.root());
            case REDUCE ->
                plan.inSegments(
                        call.root() < 0 ? call.output() : call.input(),
                        call.output(),
                        (input, output) -> reduce(plan, input, output, call.root()));
            case ALLREDUCE ->
                plan.inSegments(call.input(), call.output(), (input, output) -> {
                    swapSums(plan, input, output);
                    plan.run(Call.bcast(output, LEADER));
                });
            default -> reduceScatter(plan, call);
        }
    }

    private static void barrier(ScheduleBuilder plan) {
        plan.run(Call.barrier());
        if (plan.rank() == LEADER) {
            plan.remote().exchangeSignals(LEADER, LEADER);
        }
        plan.run(Call.barrier());
    }

    private static void bcast(ScheduleBuilder plan, Region data, int root) {
        if (root < 0) {
            plan.remote().send(LEADER, data);
            return;
        }
        if (plan.rank() == LEADER) {
            plan.await(plan.remote().receive(root, data));
        }
        plan.run(Call.bcast(data, LEADER));
    }

    private static void reduce(ScheduleBuilder plan, Region input, Region output, int root) {
        if (root < 0) {
            plan.remote().receive(LEADER, output);
        } else {
            plan.remote().send(root, groupSum(plan, input));
        }
    }

    private static void reduceScatter(ScheduleBuilder plan, Call call) {
        Region vector = Parts.joined(call.inputs());
        Region theirs = plan.rank() == LEADER ? plan.scratchLike(vector) : Region.NONE;
        plan.inSegments(vector, theirs, (input, output) -> swapSums(plan, input, output));
        long[] starts = Parts.starts(call.inputs(), Region::count);
        List<Region> parts = IntStream.range(0, plan.size())
                .mapToObj(peer -> theirs.slice(starts[peer], starts[peer + 1] - starts[peer]))
                .toList();
        plan.run(new Call(CollectiveKind.SCATTERV, parts, call.outputs(), LEADER));
    }

    /** Leaves the other group's sum with the leader. */
    private static void swapSums(ScheduleBuilder plan, Region input, Region theirs) {
        Region sum = groupSum(plan, input);
        if (plan.rank() == LEADER) {
            plan.remote().exchange(LEADER, sum, LEADER, theirs);
        }
    }

    /** Returns where the leader has this group's sum; empty on other ranks. */
    private static Region groupSum(ScheduleBuilder plan, Region input) {
        Region sum = plan.rank() == LEADER ? plan.scratchLike(input) : Region.NONE;
        plan.run(Call.reduce(input, sum, LEADER));
        return sum;
    }
}

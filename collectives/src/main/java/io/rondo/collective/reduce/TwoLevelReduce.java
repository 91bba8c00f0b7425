package io.rondo.collective.reduce;

import io.rondo.collective.pattern.Levels;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Each node reduces to its leader, and the leaders reduce to the root.
 *
 * <p>Needs several nodes and a commutative operation. Cost: a reduction on a node, and one with a single rank per node on
 * the network.
 */
public final class TwoLevelReduce implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        Levels levels = new Levels(schedule, call.root());
        boolean relays = levels.leads() && schedule.rank() != call.root();
        schedule.inSegments(call.input(), call.output(), (input, output) -> {
            Region nodeSum = relays ? schedule.scratchLike(input) : output;
            levels.onNode(leader -> Call.reduce(input, nodeSum, leader));
            levels.acrossNodes(root -> Call.reduce(nodeSum, output, root));
        });
    }
}

package io.rondo.collective.reduce;

import io.rondo.collective.pattern.Levels;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Each node reduces to its leader, and the leaders reduce to the root.
 *
 * <p>Needs several nodes and a commutative operation. Cost: a reduction on a node, and one with a single rank per node on
 * the network.
 */
public final class TwoLevelReduce extends Algorithm {
    public TwoLevelReduce() {
        super("two_level", Need.TWO_LEVELS, Need.COMMUTATIVE);
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        Levels levels = new Levels(plan, call.root());
        boolean relays = levels.leads() && plan.rank() != call.root();
        plan.inSegments(call.input(), call.output(), (input, output) -> {
            Region nodeSum = relays ? plan.scratchLike(input) : output;
            levels.onNode(leader -> Call.reduce(input, nodeSum, leader));
            levels.acrossNodes(root -> Call.reduce(nodeSum, output, root));
        });
    }
}

package io.rondo.collective.bcast;

import io.rondo.collective.pattern.Levels;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * The data goes to one leader on each node, and from there to the node's other ranks.
 *
 * <p>Needs several nodes. Cost: a broadcast with a single rank per node on the network, and one on a node.
 */
public final class TwoLevelBcast extends Algorithm {
    public TwoLevelBcast() {
        super("two_level", Need.TWO_LEVELS);
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        Levels levels = new Levels(plan, call.root());
        levels.acrossNodes(root -> Call.bcast(call.output(), root));
        levels.onNode(leader -> Call.bcast(call.output(), leader));
    }
}

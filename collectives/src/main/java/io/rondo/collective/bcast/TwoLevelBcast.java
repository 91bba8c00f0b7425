package io.rondo.collective.bcast;

import io.rondo.collective.pattern.Levels;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * The data goes to one leader on each node, and from there to the node's other ranks.
 *
 * <p>Needs several nodes. Cost: a broadcast with a single rank per node on the network, and one on a node.
 */
public final class TwoLevelBcast implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        Levels levels = new Levels(schedule, call.root());
        levels.acrossNodes(root -> Call.bcast(call.output(), root));
        levels.onNode(leader -> Call.bcast(call.output(), leader));
    }
}

package io.rondo.collective.allreduce;

import io.rondo.collective.pattern.Levels;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Each node reduces to its leader, the leaders reduce among themselves, and each broadcasts the result on its node.
 *
 * <p>Needs several nodes and a commutative operation. Cost: a reduction and a broadcast on a node, and an allreduce with a
 * single rank per node on the network.
 */
public final class TwoLevelAllreduce implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        Levels levels = new Levels(schedule, 0);
        Region output = call.output();
        levels.onNode(leader -> Call.reduce(call.input(), levels.leads() ? output : Region.NONE, leader));
        levels.acrossNodes(root -> Call.allreduce(output, output));
        levels.onNode(leader -> Call.bcast(output, leader));
    }
}

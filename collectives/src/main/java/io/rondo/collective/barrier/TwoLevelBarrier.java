package io.rondo.collective.barrier;

import io.rondo.collective.pattern.Levels;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * The ranks of each node meet, their leaders meet, and the ranks of each node meet again.
 *
 * <p>Needs several nodes. Cost: two barriers on a node, and one with a single rank per node on the network.
 */
public final class TwoLevelBarrier implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        Levels levels = new Levels(schedule, 0);
        levels.onNode(leader -> call);
        levels.acrossNodes(root -> call);
        levels.onNode(leader -> call);
    }
}

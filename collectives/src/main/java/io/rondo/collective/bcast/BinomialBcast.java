package io.rondo.collective.bcast;

import io.rondo.collective.pattern.BinomialTree;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * The data goes down a binomial tree, so the number of ranks that have it doubles in each step.
 *
 * <p>Serves any call. Cost: ⌈lg p⌉ (α + nβ).
 */
public final class BinomialBcast implements Algorithm {
    @Override
    public void write(ScheduleBuilder all, Call call) {
        ScheduleBuilder schedule = all.startingAt(call.root());
        BinomialTree tree = BinomialTree.of(schedule);
        if (!tree.isRoot()) {
            schedule.await(schedule.receive(tree.parent(), call.output()));
        }
        for (int child : tree.childrenFarthestFirst()) {
            schedule.send(child, call.output());
        }
    }
}

package io.rondo.collective.scatter;

import io.rondo.collective.pattern.BinomialTree;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Blocks go down a binomial tree, each rank receiving those of its whole subtree in one message.
 *
 * <p>Needs equal blocks. Cost, for blocks of n bytes: ⌈lg p⌉ α + (p − 1) nβ.
 */
public final class BinomialScatter implements Algorithm {
    @Override
    public void write(ScheduleBuilder all, Call call) {
        ScheduleBuilder schedule = all.startingAt(call.root());
        BinomialTree tree = BinomialTree.of(schedule);
        long block = call.bytes();
        Region blocks = schedule.scratchBytes(tree.span(schedule.rank()) * block);
        if (tree.isRoot()) {
            for (int index = 1; index < schedule.size(); index++) {
                schedule.copy(call.inputs().get(all.next(index)), blocks.slice(index * block, block));
            }
        } else {
            schedule.await(schedule.receive(tree.parent(), blocks));
        }
        for (int child : tree.childrenFarthestFirst()) {
            schedule.send(child, tree.blocksOf(child, blocks, block));
        }
        schedule.copy(tree.isRoot() ? call.inputs().get(call.root()) : blocks.slice(0, block), call.output());
    }
}

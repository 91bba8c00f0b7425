package io.rondo.collective.gather;

import io.rondo.collective.pattern.BinomialTree;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Blocks go up a binomial tree, each rank sending those of its whole subtree in one message.
 *
 * <p>Needs equal blocks. Cost, for blocks of n bytes: ⌈lg p⌉ α + (p − 1) nβ.
 */
public final class BinomialGather implements Algorithm {
    @Override
    public void write(ScheduleBuilder all, Call call) {
        ScheduleBuilder schedule = all.startingAt(call.root());
        BinomialTree tree = BinomialTree.of(schedule);
        long block = call.bytes();
        Region blocks = schedule.scratchBytes(tree.span(schedule.rank()) * block);
        for (int child : tree.children()) {
            schedule.receive(child, tree.blocksOf(child, blocks, block));
        }
        schedule.copy(call.input(), blocks.slice(0, block));
        schedule.awaitAll();
        if (!tree.isRoot()) {
            schedule.send(tree.parent(), blocks);
            return;
        }
        for (int index = 0; index < schedule.size(); index++) {
            schedule.copy(blocks.slice(index * block, block), call.outputs().get(all.next(index)));
        }
    }
}

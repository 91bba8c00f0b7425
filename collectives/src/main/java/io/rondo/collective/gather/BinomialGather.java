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
public final class BinomialGather extends Algorithm {
    public BinomialGather() {
        super("binomial");
    }

    @Override
    public void write(ScheduleBuilder all, Call call) {
        ScheduleBuilder plan = all.startingAt(call.root());
        BinomialTree tree = BinomialTree.of(plan);
        long block = call.bytes();
        Region blocks = plan.scratchBytes(tree.span(plan.rank()) * block);
        for (int child : tree.children()) {
            plan.receive(child, tree.blocksOf(child, blocks, block));
        }
        plan.copy(call.input(), blocks.slice(0, block));
        plan.awaitAll();
        if (!tree.isRoot()) {
            plan.send(tree.parent(), blocks);
            return;
        }
        for (int index = 0; index < plan.size(); index++) {
            plan.copy(blocks.slice(index * block, block), call.outputs().get(all.next(index)));
        }
    }
}

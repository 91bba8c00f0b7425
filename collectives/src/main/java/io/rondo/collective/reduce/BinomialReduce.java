package io.rondo.collective.reduce;

import io.rondo.collective.pattern.BinomialTree;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Partial results go up a binomial tree. If the operation is not commutative the tree has its top at rank 0, which keeps
 * the operands in rank order, and the result then makes one more hop to the root.
 *
 * <p>Serves any call. Cost: ⌈lg p⌉ (α + nβ + nγ).
 */
public final class BinomialReduce extends Algorithm {
    public BinomialReduce() {
        super("binomial");
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        int root = call.root();
        int top = plan.isCommutative() ? root : 0;
        ScheduleBuilder fromTop = plan.startingAt(top);
        plan.inSegments(call.input(), call.output(), (input, output) -> {
            Region sum = climb(fromTop, input, plan.rank() == root ? output : plan.scratchLike(input));
            if (plan.rank() == root && root == top) {
                plan.copy(sum, output);
            } else if (plan.rank() == root) {
                plan.receive(top, output);
            } else if (plan.rank() == top) {
                plan.send(root, sum);
            }
        });
    }

    /** Returns where the reduction of this rank's subtree lies. */
    private static Region climb(ScheduleBuilder plan, Region input, Region work) {
        BinomialTree tree = BinomialTree.of(plan);
        Region incoming = plan.scratchLike(input);
        Region sum = input;
        for (int child : tree.children()) {
            plan.await(plan.receive(child, incoming));
            plan.combine(sum, incoming, work);
            sum = work;
        }
        if (!tree.isRoot()) {
            plan.await(plan.send(tree.parent(), sum));
        }
        return sum;
    }
}

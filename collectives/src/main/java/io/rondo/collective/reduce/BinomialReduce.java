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
public final class BinomialReduce implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        int root = call.root();
        int top = schedule.isCommutative() ? root : 0;
        ScheduleBuilder fromTop = schedule.startingAt(top);
        schedule.inSegments(call.input(), call.output(), (input, output) -> {
            Region sum = climb(fromTop, input, schedule.rank() == root ? output : schedule.scratchLike(input));
            if (schedule.rank() == root && root == top) {
                schedule.copy(sum, output);
            } else if (schedule.rank() == root) {
                schedule.receive(top, output);
            } else if (schedule.rank() == top) {
                schedule.send(root, sum);
            }
        });
    }

    /** Returns where the reduction of this rank's subtree lies. */
    private static Region climb(ScheduleBuilder schedule, Region input, Region work) {
        BinomialTree tree = BinomialTree.of(schedule);
        Region incoming = schedule.scratchLike(input);
        Region sum = input;
        for (int child : tree.children()) {
            schedule.await(schedule.receive(child, incoming));
            schedule.combine(sum, incoming, work);
            sum = work;
        }
        if (!tree.isRoot()) {
            schedule.await(schedule.send(tree.parent(), sum));
        }
        return sum;
    }
}

package io.rondo.collective.rootedreduce;

import io.rondo.collective.pattern.SplitReduction;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Plan;

/**
 * Every rank reduces its share of each chunk on the board, in rank order, and the root copies the shares out.
 *
 * <p>Needs shared memory. Cost: (p − 1)/p nγ and one copy on every rank, and another copy at the root.
 */
public final class SharedSplitReduce extends Algorithm {
    public SharedSplitReduce() {
        super("shared_split", Need.SHARED_MEMORY);
    }

    @Override
    public void write(Plan plan, Call call) {
        plan.onBoard(call.input(), call.output(), (board, in, out) -> new SplitReduction(board, in, out, call.root()));
    }
}

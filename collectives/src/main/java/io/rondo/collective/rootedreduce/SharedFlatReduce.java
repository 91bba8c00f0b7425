package io.rondo.collective.rootedreduce;

import io.rondo.collective.pattern.FlatReduction;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Plan;

/**
 * Each rank posts its input on the board and leaves; the root reduces all the posts in rank order.
 *
 * <p>Needs shared memory. Cost: (p − 1) nγ at the root, one copy elsewhere.
 */
public final class SharedFlatReduce extends Algorithm {
    public SharedFlatReduce() {
        super("shared_flat", Need.SHARED_MEMORY);
    }

    @Override
    public void write(Plan plan, Call call) {
        plan.onBoard(call.input(), call.output(), (board, in, out) -> new FlatReduction(board, in, out, call.root()));
    }
}

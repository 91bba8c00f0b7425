package io.rondo.collective.allreduce;

import io.rondo.collective.pattern.FlatReduction;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.BoardStep;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Plan;

/**
 * Each rank posts its input on the board, and reduces all the posts itself, in rank order.
 *
 * <p>Needs shared memory. Cost: one round, one copy and (p − 1) nγ on every rank.
 */
public final class SharedFlatAllreduce extends Algorithm {
    public SharedFlatAllreduce() {
        super("shared_flat", Need.SHARED_MEMORY);
    }

    @Override
    public void write(Plan plan, Call call) {
        plan.onBoard(
                call.input(), call.output(), (board, in, out) -> new FlatReduction(board, in, out, BoardStep.EVERYONE));
    }
}

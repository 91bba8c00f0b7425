package io.rondo.collective.allreduce;

import io.rondo.collective.pattern.SplitReduction;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.BoardStep;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Plan;

/**
 * Every rank reduces its share of each chunk on the board, in rank order, and all copy all the shares out.
 *
 * <p>Needs shared memory. Cost: two rounds or more, two copies and (p − 1)/p nγ on every rank.
 */
public final class SharedSplitAllreduce extends Algorithm {
    public SharedSplitAllreduce() {
        super("shared_split", Need.SHARED_MEMORY);
    }

    @Override
    public void write(Plan plan, Call call) {
        plan.onBoard(
                call.input(),
                call.output(),
                (board, in, out) -> new SplitReduction(board, in, out, BoardStep.EVERYONE));
    }
}

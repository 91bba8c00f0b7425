package io.rondo.collective.allreduce;

import io.rondo.collective.pattern.RingReduction;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.BoardStep;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Plan;

/**
 * The ranks take turns to add their input to running sums on the board, one sum for each rank, and all copy the finished
 * sums out.
 *
 * <p>Needs shared memory and a commutative operation. Cost: p + 1 rounds or more, one copy and (p − 1)/p nγ on every rank.
 */
public final class SharedRingAllreduce extends Algorithm {
    public SharedRingAllreduce() {
        super("shared_ring", Need.SHARED_MEMORY, Need.COMMUTATIVE);
    }

    @Override
    public void write(Plan plan, Call call) {
        plan.onBoard(
                call.input(), call.output(), (board, in, out) -> new RingReduction(board, in, out, BoardStep.EVERYONE));
    }
}

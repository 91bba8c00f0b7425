package io.rondo.collective.allgather;

import io.rondo.collective.pattern.BoardExchange;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Each rank posts its block on the board, and copies out everyone else's.
 *
 * <p>Needs shared memory and equal blocks. Cost, for blocks of n bytes: p + 1 copies of n bytes, and no message.
 */
public final class SharedAllgather extends Algorithm {
    public SharedAllgather() {
        super("shared", Need.SHARED_MEMORY);
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        BoardExchange.write(plan, call);
    }
}

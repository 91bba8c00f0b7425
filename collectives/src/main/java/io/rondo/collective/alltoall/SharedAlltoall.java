package io.rondo.collective.alltoall;

import io.rondo.collective.pattern.BoardExchange;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Each rank posts all its blocks on the board at once, and copies the one meant for it out of every post.
 *
 * <p>Needs shared memory and equal blocks. Cost, for blocks of n bytes: two copies of pn bytes, and no message.
 */
public final class SharedAlltoall extends Algorithm {
    public SharedAlltoall() {
        super("shared", Need.SHARED_MEMORY);
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        BoardExchange.write(plan, call);
    }
}

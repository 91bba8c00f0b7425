package io.rondo.collective.allgather;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.List;

/**
 * Blocks go round a ring, straight from one receive buffer to the next. A rank copies its own while that travels.
 *
 * <p>Serves any call, the v form too. Cost, for blocks of n bytes: (p − 1)(α + nβ).
 */
public final class RingAllgather implements Algorithm {
    @Override
    public void write(ScheduleBuilder ring, Call call) {
        List<Region> blocks = call.outputs();
        if (ring.size() > 1) {
            ring.send(ring.next(1), call.input());
            ring.receive(ring.next(-1), blocks.get(ring.next(-1)));
        }
        ring.copy(call.input(), blocks.get(ring.rank()));
        ring.awaitAll();
        for (int step = 1; step < ring.size() - 1; step++) {
            ring.exchange(ring.next(1), blocks.get(ring.next(-step)), ring.next(-1), blocks.get(ring.next(-step - 1)));
        }
    }
}

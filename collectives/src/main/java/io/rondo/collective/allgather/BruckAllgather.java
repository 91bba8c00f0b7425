package io.rondo.collective.allgather;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Each rank collects the blocks of the ranks after it, doubling their number in each round by taking all that the rank
 * so many places on has collected (Bruck and others).
 *
 * <p>Serves any call, the v form too. Cost, for blocks of n bytes: ⌈lg p⌉ α + (p − 1) nβ, and a local copy of all.
 */
public final class BruckAllgather implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        int size = schedule.size();
        List<Region> blocks = new ArrayList<>(call.outputs());
        Collections.rotate(blocks, -schedule.rank());
        long[] starts = Region.starts(blocks, Region::bytes);
        Region collected = schedule.scratchBytes(starts[size]);
        schedule.copy(call.input(), collected.slice(0, starts[1]));
        for (int have = 1; have < size; have *= 2) {
            int more = Math.min(have, size - have);
            Region arriving = collected.slice(starts[have], starts[have + more] - starts[have]);
            schedule.exchange(schedule.next(-have), collected.slice(0, starts[more]), schedule.next(have), arriving);
        }
        for (int index = 0; index < size; index++) {
            schedule.copy(collected.slice(starts[index], blocks.get(index).bytes()), blocks.get(index));
        }
    }
}

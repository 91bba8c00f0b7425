package io.rondo.collective.alltoall;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A block that has d places to go makes one hop for each bit of d. All the blocks that hop 2^k places travel together in
 * round k (Bruck and others).
 *
 * <p>Needs equal blocks. Cost, for blocks of n bytes: ⌈lg p⌉ (α + pnβ/2).
 */
public final class BruckAlltoall implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        int size = schedule.size();
        long block = call.bytes();
        // Where the block that is to go each distance lies at present.
        List<Region> held = new ArrayList<>(call.inputs());
        Collections.rotate(held, -schedule.rank());
        Region outgoing = schedule.scratchBytes(size / 2 * block);
        for (int hop = 1; hop < size; hop *= 2) {
            int[] hopping = distancesWith(hop, size);
            Region incoming = schedule.scratchBytes(hopping.length * block);
            for (int index = 0; index < hopping.length; index++) {
                schedule.copy(held.get(hopping[index]), outgoing.slice(index * block, block));
                held.set(hopping[index], incoming.slice(index * block, block));
            }
            schedule.exchange(schedule.next(hop), outgoing.resized(incoming.count()), schedule.next(-hop), incoming);
        }
        for (int distance = 0; distance < size; distance++) {
            schedule.copy(held.get(distance), call.outputs().get(schedule.next(-distance)));
        }
    }

    private static int[] distancesWith(int bit, int size) {
        return IntStream.range(0, size)
                .filter(distance -> (distance & bit) != 0)
                .toArray();
    }
}

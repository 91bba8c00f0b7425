package io.rondo.collective.neighbor;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Neighbors;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Each rank sends to all its destinations and receives from all its sources at once.
 *
 * <p>Serves any call. Cost, for d neighbours and blocks of n bytes: α + dnβ.
 */
public record DirectNeighborExchange(Neighbors neighbors) implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        int[] sources = neighbors.sources();
        int[] destinations = neighbors.destinations();
        for (int index = 0; index < sources.length; index++) {
            // In a short periodic dimension both neighbours are one rank: what it sends down reaches us from above.
            int block = neighbors.cartesian() ? index ^ 1 : index;
            if (sources[block] >= 0) {
                schedule.receive(sources[block], call.outputs().get(block));
            }
        }
        for (int block = 0; block < destinations.length; block++) {
            if (destinations[block] >= 0) {
                schedule.send(destinations[block], call.inputs().get(call.kind().scatters() ? block : 0));
            }
        }
    }
}

package io.rondo.collective.neighbor;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.List;

/**
 * Each rank sends to all its destinations and receives from all its sources at once.
 *
 * <p>Serves any call. Cost, for d neighbours and blocks of n bytes: α + dnβ.
 */
public final class DirectNeighborExchange extends Algorithm {
    private final List<Integer> sources;
    private final List<Integer> destinations;
    private final boolean cartesian;

    /** Takes the neighbours in the order of the blocks; a negative one is missing. */
    public DirectNeighborExchange(List<Integer> sources, List<Integer> destinations, boolean cartesian) {
        super("direct");
        this.sources = sources;
        this.destinations = destinations;
        this.cartesian = cartesian;
    }

    @Override
    public void write(ScheduleBuilder plan, Call call) {
        for (int index = 0; index < sources.size(); index++) {
            // In a short periodic dimension both neighbours are one rank. What it sends down first comes to us from
            // above.
            int block = cartesian ? index ^ 1 : index;
            if (sources.get(block) >= 0) {
                plan.receive(sources.get(block), call.outputs().get(block));
            }
        }
        for (int block = 0; block < destinations.size(); block++) {
            if (destinations.get(block) >= 0) {
                plan.send(destinations.get(block), call.inputs().get(block));
            }
        }
    }
}

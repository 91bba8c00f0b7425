package io.rondo.collective.alltoall;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Plan;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Transfer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Each rank keeps transfers with a window of peers in flight, starting with its neighbours so that the load is spread.
 * A block can be cut into channels that travel at the same time, for networks that one stream does not fill.
 *
 * <p>Serves any call, the v and w forms too. Cost, for blocks of n bytes and w peers in flight: ⌈(p − 1)/w⌉ α + (p − 1) nβ.
 */
public final class ScatteredAlltoall extends Algorithm {
    public ScatteredAlltoall() {
        super("scattered");
    }

    @Override
    public void write(Plan plan, Call call) {
        ArrayDeque<Visit> window = new ArrayDeque<>();
        for (int step = 1; step < plan.size(); step++) {
            if (window.size() == plan.parameters().alltoallPeers()) {
                window.remove().end();
            }
            window.add(new Visit(plan, call, step));
        }
        plan.copy(call.inputs().get(plan.rank()), call.outputs().get(plan.rank()));
        window.forEach(Visit::end);
    }

    /** The transfers with the ranks so many places on and back. */
    private static final class Visit {
        private final Plan plan;
        private final Region output;
        private final Region arriving;
        private final List<Transfer> transfers = new ArrayList<>();

        Visit(Plan plan, Call call, int step) {
            int channels = plan.parameters().alltoallChannels();
            Region input = call.inputs().get(plan.next(step));
            Region leaving = channels == 1 ? input : plan.packed(input);
            this.plan = plan;
            this.output = call.outputs().get(plan.next(-step));
            this.arriving = channels == 1 ? output : plan.packed(output);
            plan.copy(input, leaving);
            for (int channel = 0; channel < channels; channel++) {
                transfers.add(plan.receive(plan.next(-step), arriving.part(channel, channels)));
                transfers.add(plan.send(plan.next(step), leaving.part(channel, channels)));
            }
        }

        void end() {
            transfers.forEach(plan::await);
            plan.copy(arriving, output);
        }
    }
}

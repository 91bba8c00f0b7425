package io.rondo.collective.alltoall;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;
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
    public void write(ScheduleBuilder plan, Call call) {
        ArrayDeque<List<Transfer>> window = new ArrayDeque<>();
        for (int step = 1; step < plan.size(); step++) {
            if (window.size() == plan.parameters().alltoallPeers()) {
                window.remove().forEach(plan::await);
            }
            window.add(visit(plan, call, plan.next(step), plan.next(-step)));
        }
        plan.copy(call.inputs().get(plan.rank()), call.outputs().get(plan.rank()));
    }

    private static List<Transfer> visit(ScheduleBuilder plan, Call call, int to, int from) {
        List<Transfer> transfers = new ArrayList<>();
        int channels = plan.parameters().alltoallChannels();
        for (int channel = 0; channel < channels; channel++) {
            transfers.add(plan.receive(from, call.outputs().get(from).excerptOfParts(channel, channel + 1, channels)));
            transfers.add(plan.send(to, call.inputs().get(to).excerptOfParts(channel, channel + 1, channels)));
        }
        return transfers;
    }
}

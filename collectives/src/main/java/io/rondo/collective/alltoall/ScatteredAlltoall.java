package io.rondo.collective.alltoall;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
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
public final class ScatteredAlltoall implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        ArrayDeque<List<Transfer>> window = new ArrayDeque<>();
        for (int step = 1; step < schedule.size(); step++) {
            if (window.size() == schedule.parameters().alltoallPeers()) {
                window.remove().forEach(schedule::await);
            }
            window.add(visit(schedule, call, schedule.next(step), schedule.next(-step)));
        }
        schedule.copy(call.inputs().get(schedule.rank()), call.outputs().get(schedule.rank()));
    }

    private static List<Transfer> visit(ScheduleBuilder schedule, Call call, int to, int from) {
        List<Transfer> transfers = new ArrayList<>();
        int channels = schedule.parameters().alltoallChannels();
        for (int channel = 0; channel < channels; channel++) {
            transfers.add(schedule.receive(from, part(call.outputs().get(from), channel, channels)));
            transfers.add(schedule.send(to, part(call.inputs().get(to), channel, channels)));
        }
        return transfers;
    }

    /** A schedule of whole blocks serves calls with any counts. */
    private static Region part(Region block, int channel, int channels) {
        return channels == 1 ? block : block.excerptOfParts(channel, channel + 1, channels);
    }
}

package io.rondo.collective.bcast;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.schedule.Transfer;
import java.util.ArrayDeque;

/**
 * The ranks form a chain from the root, and each passes one piece on while it receives the next.
 *
 * <p>Serves any call. Cost, with k pieces: (p − 2 + k)(α + nβ/k).
 */
public final class ChainBcast implements Algorithm {
    /** Pieces that a rank has in flight in each direction. Together they make a segment. */
    private static final int WINDOW = 4;

    @Override
    public void write(ScheduleBuilder all, Call call) {
        ScheduleBuilder schedule = all.startingAt(call.root());
        Region data = call.output();
        long length = Math.max(1, schedule.parameters().segmentBytes() / WINDOW);
        long lead = WINDOW * length;
        ArrayDeque<Transfer> receives = new ArrayDeque<>();
        ArrayDeque<Transfer> sends = new ArrayDeque<>();
        for (long first = -lead; first < data.bytes(); first += length) {
            if (schedule.rank() > 0) {
                receives.add(schedule.receive(schedule.rank() - 1, data.excerpt(first + lead, length)));
            }
            if (receives.size() > WINDOW) {
                schedule.await(receives.remove());
            }
            if (first >= 0 && schedule.rank() + 1 < schedule.size()) {
                sends.add(schedule.send(schedule.rank() + 1, data.excerpt(first, length)));
            }
            if (sends.size() > WINDOW) {
                schedule.await(sends.remove());
            }
        }
    }
}

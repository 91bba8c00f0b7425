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
public final class ChainBcast extends Algorithm {
    /** Pieces that a rank has in flight in each direction. Together they make a segment. */
    private static final int WINDOW = 4;

    public ChainBcast() {
        super("chain");
    }

    @Override
    public void write(ScheduleBuilder all, Call call) {
        ScheduleBuilder plan = all.startingAt(call.root());
        Region data = call.output();
        long length = Math.max(1, plan.parameters().segmentBytes() / WINDOW);
        long lead = WINDOW * length;
        ArrayDeque<Transfer> receives = new ArrayDeque<>();
        ArrayDeque<Transfer> sends = new ArrayDeque<>();
        for (long first = -lead; first < data.bytes(); first += length) {
            if (plan.rank() > 0) {
                receives.add(plan.receive(plan.rank() - 1, data.excerpt(first + lead, length)));
            }
            if (receives.size() > WINDOW) {
                plan.await(receives.remove());
            }
            if (first >= 0 && plan.rank() + 1 < plan.size()) {
                sends.add(plan.send(plan.rank() + 1, data.excerpt(first, length)));
            }
            if (sends.size() > WINDOW) {
                plan.await(sends.remove());
            }
        }
    }
}

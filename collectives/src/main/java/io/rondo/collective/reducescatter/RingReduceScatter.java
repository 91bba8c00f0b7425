package io.rondo.collective.reducescatter;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.schedule.Transfer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Each rank's part goes round a ring, in segments, and gathers everyone's operand on the way to that rank. The result may
 * lie anywhere in the input at or before this rank's part.
 *
 * <p>Needs a commutative operation. Cost: (p − 1) α + (p − 1)/p (nβ + nγ).
 */
public final class RingReduceScatter implements Algorithm {
    /** Segments under way at once: one travels while the other is reduced. */
    private static final int LANES = 2;

    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        List<Region> parts = call.inputs();
        Region result = call.output();
        Region own = parts.get(schedule.rank());
        if (schedule.size() == 1) {
            schedule.copy(own, result);
            return;
        }
        long longest = Region.longest(parts);
        long length = Math.min(longest, own.elementsIn(schedule.parameters().segmentBytes() / (2 * LANES)));
        for (long first = 0; first < longest; first += LANES * length) {
            long start = first;
            schedule.scope(() -> pass(schedule, parts, result, start, length));
        }
    }

    private static void pass(ScheduleBuilder schedule, List<Region> parts, Region result, long first, long length) {
        List<Lane> lanes = new ArrayList<>();
        for (int index = 0; index < LANES; index++) {
            long start = first + index * length;
            lanes.add(new Lane(schedule, Region.slices(parts, start, length), result.slice(start, length)));
        }
        for (int step = 1; step < schedule.size(); step++) {
            for (Lane lane : lanes) {
                lane.reduce(step);
            }
        }
        for (Lane lane : lanes) {
            schedule.copy(lane.sum, lane.result);
        }
    }

    /** One segment of every part on its way round. The sum for a rank starts at the next rank and ends at that one. */
    private static final class Lane {
        private final ScheduleBuilder schedule;
        private final List<Region> parts;
        private final Region result;
        private final Region incoming;
        private final Region outgoing;
        private final ArrayDeque<Transfer> transfers = new ArrayDeque<>();
        private Region sum;

        Lane(ScheduleBuilder schedule, List<Region> parts, Region result) {
            this.schedule = schedule;
            this.parts = parts;
            this.result = result;
            this.incoming = schedule.scratchLike(result.resized(Region.longest(parts)));
            this.outgoing = schedule.scratchLike(incoming);
            this.sum = parts.get(schedule.next(-1));
            forward(1);
        }

        void reduce(int step) {
            while (!transfers.isEmpty()) {
                schedule.await(transfers.remove());
            }
            Region own = operand(step);
            boolean last = step == schedule.size() - 1;
            // A result that is shifted within the input could overwrite what the other lane has yet to read.
            boolean direct = last && (result.place() != own.place() || result.sameAs(own));
            sum = direct ? result : outgoing.resized(own.count());
            schedule.combine(incoming.resized(own.count()), own, sum);
            if (!last) {
                forward(step + 1);
            }
        }

        private void forward(int step) {
            transfers.add(schedule.receive(
                    schedule.next(-1), incoming.resized(operand(step).count())));
            transfers.add(schedule.send(schedule.next(1), sum));
        }

        private Region operand(int step) {
            return parts.get(schedule.next(-step - 1));
        }
    }
}

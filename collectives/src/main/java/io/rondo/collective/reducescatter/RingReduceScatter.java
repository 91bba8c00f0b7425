package io.rondo.collective.reducescatter;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.schedule.Transfer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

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
        long laneBytes = schedule.parameters().segmentBytes() / (2 * LANES);
        if (schedule.isAtMost(call, laneBytes)) {
            Supplier<List<Region>> image =
                    () -> schedule.scratchLike(Region.join(parts)).cutLike(parts);
            schedule.scope(() -> pass(schedule, List.of(new Lane(schedule, parts, result, image))));
            return;
        }
        long longest = Region.longest(parts);
        long length = Math.min(longest, own.elementsIn(laneBytes));
        for (long first = 0; first < longest; first += LANES * length) {
            long start = first;
            schedule.scope(() -> pass(schedule, lanes(schedule, call, start, length)));
        }
    }

    /** The sums of a lane take turns in the same scratch memory. */
    private static List<Lane> lanes(ScheduleBuilder schedule, Call call, long first, long length) {
        List<Lane> lanes = new ArrayList<>();
        for (int index = 0; index < LANES; index++) {
            long start = first + index * length;
            List<Region> parts = Region.slices(call.inputs(), start, length);
            lanes.add(new Lane(schedule, parts, call.output().slice(start, length), () -> {
                Region room = schedule.scratchLike(call.input().resized(Region.longest(parts)));
                return parts.stream().map(part -> room.resized(part.count())).toList();
            }));
        }
        return lanes;
    }

    private static void pass(ScheduleBuilder schedule, List<Lane> lanes) {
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
        private final List<Region> incoming;
        private final List<Region> outgoing;
        private final ArrayDeque<Transfer> transfers = new ArrayDeque<>();
        private Region sum;

        /** {@code scratch} gives new room for each of the parts. */
        Lane(ScheduleBuilder schedule, List<Region> parts, Region result, Supplier<List<Region>> scratch) {
            this.schedule = schedule;
            this.parts = parts;
            this.result = result;
            this.incoming = scratch.get();
            this.outgoing = scratch.get();
            this.sum = parts.get(schedule.next(-1));
            forward(1);
        }

        void reduce(int step) {
            while (!transfers.isEmpty()) {
                schedule.await(transfers.remove());
            }
            Region own = parts.get(partAt(step));
            boolean last = step == schedule.size() - 1;
            // A result that is shifted within the input could overwrite what the other lane has yet to read.
            boolean direct = last && (result.place() != own.place() || result.sameAs(own));
            sum = direct ? result : outgoing.get(partAt(step));
            schedule.combine(incoming.get(partAt(step)), own, sum);
            if (!last) {
                forward(step + 1);
            }
        }

        private void forward(int step) {
            transfers.add(schedule.receive(schedule.next(-1), incoming.get(partAt(step))));
            transfers.add(schedule.send(schedule.next(1), sum));
        }

        private int partAt(int step) {
            return schedule.next(-step - 1);
        }
    }
}

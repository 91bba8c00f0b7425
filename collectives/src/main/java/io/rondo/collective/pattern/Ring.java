package io.rondo.collective.pattern;

import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.schedule.Transfer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Passes blocks round the ring of ranks, so that each link carries all but one of them. */
public final class Ring {
    /** Segments under way at once: one travels while the other is reduced. */
    private static final int LANES = 2;

    private Ring() {}

    /** Gives every rank all the blocks. A rank's own may lie elsewhere at first, and is then copied while it travels. */
    public static void allgather(ScheduleBuilder plan, Region own, List<Region> blocks) {
        if (plan.size() > 1) {
            plan.send(plan.next(1), own);
            plan.receive(plan.next(-1), blocks.get(plan.next(-1)));
        }
        plan.copy(own, blocks.get(plan.rank()));
        plan.awaitAll();
        for (int step = 1; step < plan.size() - 1; step++) {
            plan.exchange(plan.next(1), blocks.get(plan.next(-step)), plan.next(-1), blocks.get(plan.next(-step - 1)));
        }
    }

    /**
     * Gives each rank the reduction of its own part of every rank's input. The operation must be commutative.
     *
     * @param result may lie anywhere in the input at or before this rank's part
     */
    public static void reduceScatter(ScheduleBuilder plan, List<Region> parts, Region result) {
        Region own = parts.get(plan.rank());
        if (plan.size() == 1) {
            plan.copy(own, result);
            return;
        }
        long longest = Parts.longest(parts);
        long length = Math.min(longest, own.elementsIn(plan.parameters().segmentBytes() / (2 * LANES)));
        for (long first = 0; first < longest; first += LANES * length) {
            long start = first;
            plan.scope(() -> pass(plan, parts, result, start, length));
        }
    }

    private static void pass(ScheduleBuilder plan, List<Region> parts, Region result, long first, long length) {
        List<Lane> lanes = new ArrayList<>();
        for (int copyStream = 0; copyStream < LANES; copyStream++) {
            long start = first + copyStream * length;
            lanes.add(new Lane(plan, Parts.slices(parts, start, length), result.slice(start, length)));
        }
        for (int step = 1; step < plan.size(); step++) {
            for (Lane copyStream : lanes) {
                copyStream.reduce(step);
            }
        }
        for (Lane copyStream : lanes) {
            plan.copy(copyStream.sum, copyStream.result);
        }
    }

    /** One segment of every part on its way round. The sum for a rank starts at the next rank and ends at that one. */
    private static final class Lane {
        private final ScheduleBuilder plan;
        private final List<Region> parts;
        private final Region result;
        private final Region incoming;
        private final Region outgoing;
        private final ArrayDeque<Transfer> transfers = new ArrayDeque<>();
        private Region sum;

        Lane(ScheduleBuilder plan, List<Region> parts, Region result) {
            this.plan = plan;
            this.parts = parts;
            this.result = result;
            this.incoming = plan.scratchLike(result.resized(Parts.longest(parts)));
            this.outgoing = plan.scratchLike(incoming);
            this.sum = parts.get(plan.next(-1));
            forward(1);
        }

        void reduce(int step) {
            while (!transfers.isEmpty()) {
                plan.await(transfers.remove());
            }
            Region own = operand(step);
            boolean last = step == plan.size() - 1;
            // A result that is shifted within the input could overwrite what the other lane has yet to read.
            boolean direct = last && (result.place() != own.place() || result.sameAs(own));
            sum = direct ? result : outgoing.resized(own.count());
            plan.combine(incoming.resized(own.count()), own, sum);
            if (!last) {
                forward(step + 1);
            }
        }

        private void forward(int step) {
            transfers.add(
                    plan.receive(plan.next(-1), incoming.resized(operand(step).count())));
            transfers.add(plan.send(plan.next(1), sum));
        }

        private Region operand(int step) {
            return parts.get(plan.next(-step - 1));
        }
    }
}

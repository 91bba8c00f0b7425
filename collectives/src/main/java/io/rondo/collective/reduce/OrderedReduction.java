package io.rondo.collective.reduce;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Stands in for a reduction in shared memory, and combines the operands in the same order. Which communicators get a
 * segment can depend on timing, and the bits of a floating-point result must not. Every rank reduces a share of each chunk.
 *
 * <p>Cost: an alltoallv, and an allgatherv or a gatherv.
 *
 * @param ring whether a rank takes the operands from its own backwards round the ring, rather than in rank order
 */
record OrderedReduction(int slotBytes, boolean ring) implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        Region vector = call.input();
        long share =
                SharedReduction.shareOf(vector.count(), (int) vector.layout().size(), schedule.size(), slotBytes);
        for (long first = 0; first < vector.count(); first += share * schedule.size()) {
            List<Region> inputs = shares(schedule, vector, first, share);
            List<Region> outputs = shares(schedule, call.output(), first, share);
            schedule.scope(() -> reduceShares(schedule, call, inputs, outputs));
        }
    }

    private void reduceShares(ScheduleBuilder schedule, Call call, List<Region> inputs, List<Region> outputs) {
        Region own = inputs.get(schedule.rank());
        List<Region> operands =
                schedule.scratchLike(own.resized(own.count() * schedule.size())).split(schedule.size());
        schedule.run(new Call(CollectiveKind.ALLTOALLV, inputs, operands, 0));
        Region sum = operands.get(ring ? schedule.rank() : 0);
        for (int turn = 1; turn < schedule.size(); turn++) {
            schedule.combine(sum, operands.get(ring ? schedule.next(-turn) : turn), sum);
        }
        CollectiveKind collect = call.kind().hasRoot() ? CollectiveKind.GATHERV : CollectiveKind.ALLGATHERV;
        schedule.run(new Call(collect, List.of(sum), outputs, call.root()));
    }

    private static List<Region> shares(ScheduleBuilder schedule, Region vector, long first, long share) {
        return IntStream.range(0, schedule.size())
                .mapToObj(peer -> vector.slice(first + peer * share, share))
                .toList();
    }
}

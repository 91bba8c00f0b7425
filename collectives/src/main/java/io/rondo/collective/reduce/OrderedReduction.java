package io.rondo.collective.reduce;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.collective.segment.CollectiveSegment;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Stands in for a reduction in shared memory, and combines the operands in the same order. Which communicators get a
 * segment can depend on timing, and the bits of a floating-point result must not. Other collectives bring the operands
 * together, and hand the results out.
 *
 * <p>Cost: an allgather or a gather, and before it an alltoall if the ranks share the work.
 */
abstract class OrderedReduction implements Algorithm {
    /** Whoever wants the result reduces all of it, in rank order. */
    static Algorithm flat() {
        return new OrderedReduction() {
            @Override
            public void write(ScheduleBuilder schedule, Call call) {
                long length = call.input().elementsIn(schedule.parameters().segmentBytes() / schedule.size());
                inChunks(schedule, call, length, chunk -> reduceWhole(schedule, chunk));
            }
        };
    }

    /** Every rank reduces a share, in rank order. */
    static Algorithm split(CollectiveSegment segment) {
        return inShares(segment, (schedule, turn) -> turn);
    }

    /** Every rank reduces a share, from its own operand backwards round the ring. */
    static Algorithm ring(CollectiveSegment segment) {
        return inShares(segment, (schedule, turn) -> schedule.next(-turn));
    }

    private static Algorithm inShares(CollectiveSegment segment, Order order) {
        return new OrderedReduction() {
            @Override
            public void write(ScheduleBuilder schedule, Call call) {
                long share = SharedReduction.shareOf(
                        call.input().count(), (int) call.input().layout().size(), schedule.size(), segment.slotBytes());
                inChunks(schedule, call, share * schedule.size(), chunk -> reduceShares(schedule, chunk, share, order));
            }
        };
    }

    private static void inChunks(ScheduleBuilder schedule, Call call, long length, Consumer<Call> reduction) {
        for (long first = 0; first < call.input().count(); first += length) {
            Call chunk = Call.of(
                    call.kind(),
                    call.input().slice(first, length),
                    call.output().slice(first, length),
                    call.root());
            schedule.scope(() -> reduction.accept(chunk));
        }
    }

    private static void reduceWhole(ScheduleBuilder schedule, Call call) {
        boolean getsResult = !call.output().isEmpty();
        List<Region> operands = getsResult ? roomForAll(schedule, call.input()) : List.of(Region.NONE);
        CollectiveKind collect = call.kind().hasRoot() ? CollectiveKind.GATHER : CollectiveKind.ALLGATHER;
        schedule.run(new Call(collect, call.inputs(), operands, call.root()));
        if (getsResult) {
            schedule.copy(fold(schedule, operands, (view, turn) -> turn), call.output());
        }
    }

    private static void reduceShares(ScheduleBuilder schedule, Call call, long share, Order order) {
        List<Region> inputs = shares(schedule, call.input(), share);
        List<Region> operands = roomForAll(schedule, inputs.get(schedule.rank()));
        schedule.run(new Call(CollectiveKind.ALLTOALLV, inputs, operands, 0));
        Region sum = fold(schedule, operands, order);
        CollectiveKind collect = call.kind().hasRoot() ? CollectiveKind.GATHERV : CollectiveKind.ALLGATHERV;
        schedule.run(new Call(collect, List.of(sum), shares(schedule, call.output(), share), call.root()));
    }

    private static List<Region> shares(ScheduleBuilder schedule, Region chunk, long share) {
        return IntStream.range(0, schedule.size())
                .mapToObj(peer -> chunk.slice(peer * share, share))
                .toList();
    }

    private static List<Region> roomForAll(ScheduleBuilder schedule, Region operand) {
        return schedule.scratchLike(operand.resized(operand.count() * schedule.size()))
                .split(schedule.size());
    }

    /** Reduces all operands into the first, and returns that. */
    private static Region fold(ScheduleBuilder schedule, List<Region> operands, Order order) {
        Region sum = operands.get(order.rankAt(schedule, 0));
        for (int turn = 1; turn < schedule.size(); turn++) {
            schedule.combine(sum, operands.get(order.rankAt(schedule, turn)), sum);
        }
        return sum;
    }

    /** Whose operand comes when. */
    private interface Order {
        int rankAt(ScheduleBuilder schedule, int turn);
    }
}

package io.rondo.collective.sharedreduce;

import io.rondo.collective.node.CollectiveSegment;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Stands in for a reduction in shared memory, and combines the operands in the same order. Which communicators get a
 * board can depend on timing, and the bits of a floating-point result must not. Other collectives bring the operands
 * together, and hand the results out.
 *
 * <p>Cost: an allgather or a gather, and before it an alltoall if the ranks share the work.
 */
abstract class OrderedReduction extends Algorithm {
    private OrderedReduction() {
        super("ordered");
    }

    /** Whoever wants the result reduces all of it, in rank order. */
    static Algorithm flat() {
        return new OrderedReduction() {
            @Override
            public void write(ScheduleBuilder plan, Call call) {
                long length = call.input().elementsIn(plan.parameters().segmentBytes() / plan.size());
                inChunks(plan, call, length, chunk -> reduceWhole(plan, chunk));
            }
        };
    }

    /** Every rank reduces a share, in rank order. */
    static Algorithm split(CollectiveSegment board) {
        return inShares(board, (plan, turn) -> turn);
    }

    /** Every rank reduces a share, from its own operand backwards round the ring. */
    static Algorithm ring(CollectiveSegment board) {
        return inShares(board, (plan, turn) -> plan.next(-turn));
    }

    private static Algorithm inShares(CollectiveSegment board, Order order) {
        return new OrderedReduction() {
            @Override
            public void write(ScheduleBuilder plan, Call call) {
                long share = BoardReduction.shareOf(call.input(), plan.size(), board.slotBytes());
                inChunks(plan, call, share * plan.size(), chunk -> reduceShares(plan, chunk, share, order));
            }
        };
    }

    private static void inChunks(ScheduleBuilder plan, Call call, long length, Consumer<Call> reduction) {
        for (long first = 0; first < call.input().count(); first += length) {
            Call chunk = Call.of(
                    call.kind(),
                    call.input().slice(first, length),
                    call.output().slice(first, length),
                    call.root());
            plan.scope(() -> reduction.accept(chunk));
        }
    }

    private static void reduceWhole(ScheduleBuilder plan, Call call) {
        boolean getsResult = !call.output().isEmpty();
        List<Region> operands = getsResult ? roomForAll(plan, call.input()) : List.of(Region.NONE);
        CollectiveKind collect = call.kind().hasRoot() ? CollectiveKind.GATHER : CollectiveKind.ALLGATHER;
        plan.run(new Call(collect, call.inputs(), operands, call.root()));
        if (getsResult) {
            plan.copy(fold(plan, operands, (view, turn) -> turn), call.output());
        }
    }

    private static void reduceShares(ScheduleBuilder plan, Call call, long share, Order order) {
        List<Region> inputs = shares(plan, call.input(), share);
        List<Region> operands = roomForAll(plan, inputs.get(plan.rank()));
        plan.run(new Call(CollectiveKind.ALLTOALLV, inputs, operands, 0));
        Region sum = fold(plan, operands, order);
        CollectiveKind collect = call.kind().hasRoot() ? CollectiveKind.GATHERV : CollectiveKind.ALLGATHERV;
        plan.run(new Call(collect, List.of(sum), shares(plan, call.output(), share), call.root()));
    }

    private static List<Region> shares(ScheduleBuilder plan, Region chunk, long share) {
        return IntStream.range(0, plan.size())
                .mapToObj(peer -> chunk.slice(peer * share, share))
                .toList();
    }

    private static List<Region> roomForAll(ScheduleBuilder plan, Region operand) {
        return plan.scratchLike(operand.resized(operand.count() * plan.size())).split(plan.size());
    }

    /** Reduces all operands into the first, and returns that. */
    private static Region fold(ScheduleBuilder plan, List<Region> operands, Order order) {
        Region sum = operands.get(order.rankAt(plan, 0));
        for (int turn = 1; turn < plan.size(); turn++) {
            plan.combine(sum, operands.get(order.rankAt(plan, turn)), sum);
        }
        return sum;
    }

    /** Whose operand comes when. */
    private interface Order {
        int rankAt(ScheduleBuilder plan, int turn);
    }
}

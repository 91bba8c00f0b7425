package io.rondo.collective.pattern;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Barrier, broadcast, allgather and reductions by node, however the ranks are placed. The root leads its own node, and the lowest rank
 * each other node. Each node first brings its data to its leader, the leaders make the call among themselves, and each
 * then hands the result out on its node. A broadcast needs no first stage, and a reduce no last.
 *
 * <p>Needs several nodes, and a commutative operation if any. Cost: one or two collectives on a node, and one with a single
 * rank per node on the network.
 */
public final class TwoLevel implements Algorithm {
    @Override
    public void write(ScheduleBuilder all, Call call) {
        Map<Integer, Integer> leaderByNode = new HashMap<>(Map.of(all.nodeOf(call.root()), call.root()));
        for (int peer = 0; peer < all.size(); peer++) {
            leaderByNode.putIfAbsent(all.nodeOf(peer), peer);
        }
        int ownNode = all.nodeOf(all.rank());
        int[] neighbors = IntStream.range(0, all.size())
                .filter(peer -> all.nodeOf(peer) == ownNode)
                .toArray();
        int[] leaders =
                leaderByNode.values().stream().mapToInt(rank -> rank).sorted().toArray();
        int leader = Arrays.binarySearch(neighbors, Objects.requireNonNull(leaderByNode.get(ownNode)));
        int root = Arrays.binarySearch(leaders, call.root());
        ScheduleBuilder node = all.among(neighbors);
        boolean leads = node.rank() == leader;
        Consumer<Call> acrossNodes = leads ? all.among(leaders)::run : skipped -> {};
        switch (call.kind()) {
            case BARRIER -> {
                node.run(call);
                acrossNodes.accept(call);
                node.run(call);
            }
            case BCAST -> {
                acrossNodes.accept(Call.bcast(call.output(), root));
                node.run(Call.bcast(call.output(), leader));
            }
            case ALLREDUCE -> {
                node.run(Call.reduce(call.input(), leads ? call.output() : Region.NONE, leader));
                acrossNodes.accept(Call.allreduce(call.output(), call.output()));
                node.run(Call.bcast(call.output(), leader));
            }
            case ALLGATHER, ALLGATHERV -> allgather(all, node, acrossNodes, call, leaderByNode);
            default ->
                all.inSegments(call.input(), call.output(), (input, output) -> {
                    Region nodeSum = leads && all.rank() != call.root() ? all.scratchLike(input) : output;
                    node.run(Call.reduce(input, nodeSum, leader));
                    acrossNodes.accept(Call.reduce(nodeSum, output, root));
                });
        }
    }

    /**
     * The blocks travel in the order of their nodes, so that each node's are one message. If they are equal and the ranks
     * lie in that order, they need no scratch memory.
     */
    private static void allgather(
            ScheduleBuilder all,
            ScheduleBuilder node,
            Consumer<Call> acrossNodes,
            Call call,
            Map<Integer, Integer> leaderByNode) {
        List<Integer> order = IntStream.range(0, all.size())
                .boxed()
                .sorted(Comparator.comparingInt(peer -> leaderByNode.getOrDefault(all.nodeOf(peer), 0)))
                .toList();
        List<Region> blocks = order.stream().map(call.outputs()::get).toList();
        boolean equal = call.kind() == CollectiveKind.ALLGATHER;
        boolean inOutput = equal && IntStream.range(0, all.size()).allMatch(index -> order.get(index) == index);
        ToLongFunction<Region> length = inOutput ? Region::count : Region::bytes;
        long[] starts = Region.starts(blocks, length);
        Region whole =
                inOutput ? Region.join(blocks).resized(starts[all.size()]) : all.scratchBytes(starts[all.size()]);

        List<Region> ofNeighbors = new ArrayList<>();
        List<Region> ofNodes = new ArrayList<>();
        int first = 0;
        for (int index = 0; index < all.size(); index++) {
            int where = all.nodeOf(order.get(index));
            if (where == all.nodeOf(all.rank())) {
                ofNeighbors.add(whole.slice(starts[index], starts[index + 1] - starts[index]));
            }
            if (index + 1 == all.size() || all.nodeOf(order.get(index + 1)) != where) {
                ofNodes.add(whole.slice(starts[first], starts[index + 1] - starts[first]));
                first = index + 1;
            }
        }
        node.run(new Call(equal ? CollectiveKind.GATHER : CollectiveKind.GATHERV, call.inputs(), ofNeighbors, 0));
        acrossNodes.accept(new Call(CollectiveKind.ALLGATHERV, List.of(Region.join(ofNeighbors)), ofNodes, 0));
        node.run(Call.bcast(whole, 0));
        for (int index = 0; !inOutput && index < all.size(); index++) {
            all.copy(whole.slice(starts[index], blocks.get(index).bytes()), blocks.get(index));
        }
    }
}

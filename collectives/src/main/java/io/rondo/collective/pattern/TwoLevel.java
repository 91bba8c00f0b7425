package io.rondo.collective.pattern;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Barrier, broadcast and reductions by node, however the ranks are placed. The root leads its own node, and the lowest rank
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
            default ->
                all.inSegments(call.input(), call.output(), (input, output) -> {
                    Region nodeSum = leads && all.rank() != call.root() ? all.scratchLike(input) : output;
                    node.run(Call.reduce(input, nodeSum, leader));
                    acrossNodes.accept(Call.reduce(nodeSum, output, root));
                });
        }
    }
}

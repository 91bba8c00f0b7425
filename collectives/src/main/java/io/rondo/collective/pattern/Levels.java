package io.rondo.collective.pattern;

import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Divides ranks by node, however they are placed. The root leads its own node, and the lowest rank each other node. */
public final class Levels {
    private final ScheduleBuilder plan;
    private final int root;
    private final int[] neighbours;
    private final int[] leaders;
    private final int leader;

    public Levels(ScheduleBuilder plan, int root) {
        this.plan = plan;
        this.root = root;
        Map<Integer, Integer> leaderByNode = new TreeMap<>();
        leaderByNode.put(plan.nodeOf(root), root);
        for (int peer = 0; peer < plan.size(); peer++) {
            leaderByNode.putIfAbsent(plan.nodeOf(peer), peer);
        }
        int node = plan.nodeOf(plan.rank());
        neighbours = IntStream.range(0, plan.size())
                .filter(peer -> plan.nodeOf(peer) == node)
                .toArray();
        leaders = leaderByNode.values().stream().mapToInt(rank -> rank).sorted().toArray();
        leader = node == plan.nodeOf(root) ? root : neighbours[0];
    }

    public boolean leads() {
        return leader == plan.rank();
    }

    /** Runs a call, made from the leader's position, among the ranks of this node. */
    public void onNode(IntFunction<Call> call) {
        plan.among(neighbours).run(call.apply(Arrays.binarySearch(neighbours, leader)));
    }

    /** If this rank is a leader, runs a call, made from the root's position, among the leaders. */
    public void acrossNodes(IntFunction<Call> call) {
        if (leads()) {
            plan.among(leaders).run(call.apply(Arrays.binarySearch(leaders, root)));
        }
    }
}

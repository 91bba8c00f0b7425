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
    private final ScheduleBuilder schedule;
    private final int root;
    private final int[] neighbours;
    private final int[] leaders;
    private final int leader;

    public Levels(ScheduleBuilder schedule, int root) {
        this.schedule = schedule;
        this.root = root;
        Map<Integer, Integer> leaderByNode = new TreeMap<>();
        leaderByNode.put(schedule.nodeOf(root), root);
        for (int peer = 0; peer < schedule.size(); peer++) {
            leaderByNode.putIfAbsent(schedule.nodeOf(peer), peer);
        }
        int node = schedule.nodeOf(schedule.rank());
        neighbours = IntStream.range(0, schedule.size())
                .filter(peer -> schedule.nodeOf(peer) == node)
                .toArray();
        leaders = leaderByNode.values().stream().mapToInt(rank -> rank).sorted().toArray();
        leader = node == schedule.nodeOf(root) ? root : neighbours[0];
    }

    public boolean leads() {
        return leader == schedule.rank();
    }

    /** Runs a call, made from the leader's position, among the ranks of this node. */
    public void onNode(IntFunction<Call> call) {
        schedule.among(neighbours).run(call.apply(Arrays.binarySearch(neighbours, leader)));
    }

    /** If this rank is a leader, runs a call, made from the root's position, among the leaders. */
    public void acrossNodes(IntFunction<Call> call) {
        if (leads()) {
            schedule.among(leaders).run(call.apply(Arrays.binarySearch(leaders, root)));
        }
    }
}

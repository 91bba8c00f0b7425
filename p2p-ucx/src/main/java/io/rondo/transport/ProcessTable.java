package io.rondo.transport;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Who is in the job, and where. The ranks of a <em>node</em> can share memory. Those of a <em>machine</em> share its cores
 * and GPUs, and are on several nodes if containers keep them apart. Ranks here are those of the world.
 *
 * <p>Processes of other jobs are <em>foreign</em>, and get the numbers from the size of the world on. None is local, and each
 * job has nodes of its own: what a node's ranks set up together is laid out for one job.
 */
public final class ProcessTable {
    public final int rank;
    private final List<String> nodeNames;
    private final int[] nodes;
    private final int[] machines;
    public final int nodeCount;
    private final int[] localIndexes;
    private final int[] localRanks;
    private final Map<Integer, Foreign> foreign = new ConcurrentHashMap<>();

    private record Foreign(int rank, String hostName, int node, int machine) {}

    /**
     * Lists a job.
     *
     * @param nodes by rank, as {@link #nodeOf} tells them
     * @param machines by rank, as {@link #machineOf} tells them
     * @param nodeNames the host name of each node
     */
    public ProcessTable(int rank, int[] nodes, int[] machines, List<String> nodeNames) {
        this.rank = rank;
        this.nodes = nodes;
        this.machines = machines;
        this.nodeNames = nodeNames;
        nodeCount = nodeNames.size();
        int size = nodes.length;
        localIndexes = new int[size];
        int[] ranksOnNode = new int[nodeCount];
        for (int peer = 0; peer < size; peer++) {
            localIndexes[peer] = ranksOnNode[nodes[peer]]++;
        }
        localRanks = new int[ranksOnNode[nodes[rank]]];
        for (int peer = 0; peer < size; peer++) {
            if (nodes[peer] == nodes[rank]) {
                localRanks[localIndexes[peer]] = peer;
            }
        }
    }

    /** Gives a free number to a process of another job. */
    public void addForeign(int peer, int rankThere, String hostName, int node, boolean onThisMachine) {
        foreign.put(peer, new Foreign(rankThere, hostName, node, onThisMachine ? machines[rank] : node));
    }

    public void removeForeign(int peer) {
        foreign.remove(peer);
    }

    public boolean isForeign(int peer) {
        return peer >= nodes.length;
    }

    /** The rank of a process in its own world, which unlike its number is the same wherever it is asked. */
    public int rankInItsJob(int peer) {
        return isForeign(peer) ? foreign(peer).rank : peer;
    }

    /** The size of the world. */
    public int size() {
        return nodes.length;
    }

    public String hostName(int peer) {
        return isForeign(peer) ? foreign(peer).hostName : nodeNames.get(nodes[peer]);
    }

    /** Nodes are numbered from 0, in the order of their lowest ranks. */
    public int nodeOf(int peer) {
        return isForeign(peer) ? foreign(peer).node : nodes[peer];
    }

    /** Machines are numbered as nodes are. */
    public int machineOf(int peer) {
        return isForeign(peer) ? foreign(peer).machine : machines[peer];
    }

    /** The ranks on this machine, ours included, in order. */
    public int[] machineRanks() {
        return IntStream.range(0, size())
                .filter(peer -> machineOf(peer) == machineOf(rank))
                .toArray();
    }

    public boolean isLocal(int peer) {
        return peer < nodes.length && nodes[peer] == nodes[rank];
    }

    /** How many ranks this node has, ours included. */
    public int localSize() {
        return localRanks.length;
    }

    /** The position of a rank among those of its own node. */
    public int localIndex(int peer) {
        return localIndexes[peer];
    }

    /** The rank at a position on this node. */
    public int localRank(int localIndex) {
        return localRanks[localIndex];
    }

    private Foreign foreign(int peer) {
        return Objects.requireNonNull(foreign.get(peer));
    }
}

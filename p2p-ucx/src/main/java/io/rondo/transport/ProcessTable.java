package io.rondo.transport;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Who is in the job, and who shares a node with whom. Ranks here are those of the world. */
public final class ProcessTable {
    public final int rank;
    private final List<String> hostNames;
    private final int[] nodes;
    public final int nodeCount;
    private final int[] localIndexes;
    private final int[] localRanks;

    /**
     * Lists a job.
     *
     * @param nodeIdentities by rank; equal exactly for ranks that can share memory
     */
    public ProcessTable(int rank, List<String> nodeIdentities, List<String> hostNames) {
        this.rank = rank;
        this.hostNames = List.copyOf(hostNames);
        int size = nodeIdentities.size();
        nodes = new int[size];
        localIndexes = new int[size];
        Map<String, Integer> numbers = new HashMap<>();
        int[] ranksOnNode = new int[size];
        for (int peer = 0; peer < size; peer++) {
            numbers.putIfAbsent(nodeIdentities.get(peer), numbers.size());
            nodes[peer] = numbers.getOrDefault(nodeIdentities.get(peer), 0);
            localIndexes[peer] = ranksOnNode[nodes[peer]]++;
        }
        nodeCount = numbers.size();
        localRanks = new int[ranksOnNode[nodes[rank]]];
        for (int peer = 0; peer < size; peer++) {
            if (nodes[peer] == nodes[rank]) {
                localRanks[localIndexes[peer]] = peer;
            }
        }
    }

    public int size() {
        return nodes.length;
    }

    public String hostName(int peer) {
        return hostNames.get(peer);
    }

    /** Nodes are numbered from 0, in the order of their lowest ranks. */
    public int nodeOf(int peer) {
        return nodes[peer];
    }

    public boolean isLocal(int peer) {
        return nodes[peer] == nodes[rank];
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
}

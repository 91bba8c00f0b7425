package io.rondo.comm;

import io.rondo.diagnostics.ErrorClass;
import java.util.Arrays;

/** A graph topology that every rank knows whole. */
public final class Graph implements Topology {
    // Nobody may change these.
    public final int[] ends;
    public final int[] edges;

    /**
     * Describes a graph that must fit into {@code available} ranks.
     *
     * @param ends for each node, where in {@code edges} its neighbours end
     */
    public Graph(int[] ends, int[] edges, int available) {
        if (ends.length > available) {
            throw ErrorClass.ARG.error("a graph of %d nodes needs more than %d ranks", ends.length, available);
        }
        int used = 0;
        for (int end : ends) {
            if (end < used || end > edges.length) {
                throw ErrorClass.ARG.error(
                        "the index %s must rise to at most %d edges", Arrays.toString(ends), edges.length);
            }
            used = end;
        }
        this.ends = ends.clone();
        this.edges = Arrays.copyOf(edges, used);
        for (int neighbour : this.edges) {
            if (neighbour < 0 || neighbour >= ends.length) {
                throw ErrorClass.ARG.error("an edge leads to node %d of a graph of %d", neighbour, ends.length);
            }
        }
    }

    public int size() {
        return ends.length;
    }

    @Override
    public int[] sources(int rank) {
        if (rank < 0 || rank >= size()) {
            throw ErrorClass.RANK.error("there is no rank %d in a graph of %d", rank, size());
        }
        return Arrays.copyOfRange(edges, rank == 0 ? 0 : ends[rank - 1], ends[rank]);
    }
}

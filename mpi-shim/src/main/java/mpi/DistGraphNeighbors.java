package mpi;

import io.rondo.comm.DistributedGraph;
import java.util.Arrays;

/** The caller's edges in a distributed graph; see {@link GraphComm#getDistGraphNeighbors}. */
public final class DistGraphNeighbors {
    private final DistributedGraph graph;

    DistGraphNeighbors(DistributedGraph graph) {
        this.graph = graph;
    }

    /** The number of edges that end here. */
    public int getInDegree() {
        return graph.in().ranks.length;
    }

    /** The number of edges that start here. */
    public int getOutDegree() {
        return graph.out().ranks.length;
    }

    /** Whether the graph was created with weights. Otherwise each edge weighs 1. */
    public boolean isWeighted() {
        return graph.weighted();
    }

    /** The rank at which incoming edge {@code i} starts. */
    public int getSource(int i) {
        return graph.in().ranks[i];
    }

    /** The weight of incoming edge {@code i}. */
    public int getSourceWeight(int i) {
        return graph.in().weights[i];
    }

    /** The rank at which outgoing edge {@code i} ends. */
    public int getDestination(int i) {
        return graph.out().ranks[i];
    }

    /** The weight of outgoing edge {@code i}. */
    public int getDestinationWeight(int i) {
        return graph.out().weights[i];
    }

    @Override
    public String toString() {
        return "DistGraphNeighbors[sources " + describe(graph.in()) + ", destinations " + describe(graph.out()) + "]";
    }

    private String describe(DistributedGraph.Edges edges) {
        return Arrays.toString(edges.ranks) + (isWeighted() ? " weighing " + Arrays.toString(edges.weights) : "");
    }
}

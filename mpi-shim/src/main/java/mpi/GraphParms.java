package mpi;

import io.rondo.comm.Graph;
import java.util.Arrays;

/** The arguments that a graph topology was created with; see {@link GraphComm#getDims}. */
public final class GraphParms {
    private final Graph graph;

    GraphParms(Graph graph) {
        this.graph = graph;
    }

    /** The number of nodes. */
    public int getIndexCount() {
        return graph.size();
    }

    /** The number of neighbours of nodes 0 to {@code i} together. */
    public int getIndex(int i) {
        return graph.ends[i];
    }

    /** The length of the list of all nodes' neighbours. */
    public int getEdgeCount() {
        return graph.edges.length;
    }

    /** Entry {@code i} of the list of all nodes' neighbours. */
    public int getEdge(int i) {
        return graph.edges[i];
    }

    @Override
    public String toString() {
        return "GraphParms[index " + Arrays.toString(graph.ends) + ", edges " + Arrays.toString(graph.edges) + "]";
    }
}

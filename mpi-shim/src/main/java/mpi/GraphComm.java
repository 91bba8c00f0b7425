package mpi;

import io.rondo.comm.Creation;
import io.rondo.comm.DistributedGraph;
import io.rondo.comm.Graph;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks are the nodes of a graph: one that all know whole, or a distributed one. */
public final class GraphComm extends Intracomm {
    GraphComm() {}

    static GraphComm create(Intracomm from, int[] index, int[] edges) {
        return from.derive(new GraphComm(), "createGraph", parent -> {
            Graph graph = new Graph(index, edges, parent.size);
            return Creation.arrange(parent, graph.size(), graph);
        });
    }

    static GraphComm createDistributed(
            Intracomm from, int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights) {
        return from.derive(new GraphComm(), "createDistGraph", parent -> {
            DistributedGraph graph = DistributedGraph.assemble(parent, sources, degrees, destinations, weights);
            return Creation.arrange(parent, parent.size, graph);
        });
    }

    static GraphComm createAdjacent(
            Intracomm from,
            int[] sources,
            int @Nullable [] sourceWeights,
            int[] destinations,
            int @Nullable [] destWeights) {
        return from.derive(new GraphComm(), "createDistGraphAdjacent", parent -> {
            DistributedGraph.Edges in = new DistributedGraph.Edges(sources, sourceWeights, parent.size);
            DistributedGraph.Edges out = new DistributedGraph.Edges(destinations, destWeights, parent.size);
            boolean weighted = sourceWeights != null || destWeights != null;
            return Creation.arrange(parent, parent.size, new DistributedGraph(in, out, weighted));
        });
    }

    /** A communicator with the same members, topology, attributes and hints, whose messages are separate. */
    @Override
    public GraphComm dup() throws MPIException {
        return duplicate(new GraphComm(), "dup", null, true);
    }

    /** {@link #dup} with other hints. */
    @Override
    public GraphComm dupWithInfo(Info info) throws MPIException {
        return duplicate(new GraphComm(), "dupWithInfo", Objects.requireNonNull(info), true);
    }

    /** Starts a {@link #dup}. The result can be used once its {@link #getRequest} has been completed. */
    @Override
    public GraphComm iDup() throws MPIException {
        return duplicate(new GraphComm(), "iDup", null, false);
    }

    /** The same as {@link #dup}. */
    @Override
    public GraphComm clone() {
        return dup();
    }

    /** The graph that {@link #createGraph} was given. */
    public GraphParms getDims() throws MPIException {
        return call("getDims", session -> new GraphParms(graph()));
    }

    /** The neighbours of a rank in a graph from {@link #createGraph}. */
    public int[] getNeighbors(int rank) throws MPIException {
        return call("getNeighbors", session -> graph().sources(rank));
    }

    /** The caller's edges in a distributed graph. */
    public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
        return call(
                "getDistGraphNeighbors",
                session -> new DistGraphNeighbors(topology(DistributedGraph.class, "a distributed graph")));
    }

    /** The rank that the caller would have in such a graph, or {@link MPI#UNDEFINED} if it would be left out. */
    public int map(int[] index, int[] edges) throws MPIException {
        return call("map", session -> rankAmong(new Graph(index, edges, getSize()).size()));
    }

    private Graph graph() {
        return topology(Graph.class, "a graph from createGraph");
    }
}

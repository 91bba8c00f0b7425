package mpi;

import io.rondo.comm.DistributedGraph;
import io.rondo.comm.Graph;
import java.util.Objects;

/** A communicator whose ranks are the nodes of a graph: one that all know whole, or a distributed one. */
public final class GraphComm extends Intracomm {
    GraphComm() {}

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

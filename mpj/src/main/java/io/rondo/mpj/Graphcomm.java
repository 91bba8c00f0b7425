package io.rondo.mpj;

import java.util.stream.IntStream;

/** A communicator whose ranks are the nodes of a graph. */
public final class Graphcomm extends Intracomm {
    private final mpi.GraphComm graph;

    Graphcomm(mpi.GraphComm graph) {
        super(graph);
        this.graph = graph;
    }

    @Override
    public Object clone() throws MPIException {
        return new Graphcomm(graph.dup());
    }

    @Override
    public int Topo_test() throws MPIException {
        return MPI.GRAPH;
    }

    /** The graph that {@link #Create_graph} was given. */
    public GraphParms Get() throws MPIException {
        mpi.GraphParms shape = graph.getDims();
        GraphParms parms = new GraphParms();
        parms.index =
                IntStream.range(0, shape.getIndexCount()).map(shape::getIndex).toArray();
        parms.edges =
                IntStream.range(0, shape.getEdgeCount()).map(shape::getEdge).toArray();
        return parms;
    }

    public int[] Neighbours(int rank) throws MPIException {
        return graph.getNeighbors(rank);
    }

    /** The rank that the caller would have in such a graph, or {@link MPI#UNDEFINED}. */
    public int Map(int[] index, int[] edges) throws MPIException {
        return CoreNumbers.fromRank(graph.map(index, edges));
    }
}

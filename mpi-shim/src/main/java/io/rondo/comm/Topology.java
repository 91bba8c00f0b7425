package io.rondo.comm;

/** Who the neighbours of a rank are. Immutable. */
public sealed interface Topology permits Grid, Graph, DistributedGraph {
    /** In place of a neighbour beyond the edge of a grid; the value of {@code MPI.PROC_NULL}. */
    int NOBODY = -2;

    /** Whom this rank receives from in a neighbourhood collective, in the order of its buffer. */
    int[] sources(int rank);

    /** Whom this rank sends to in a neighbourhood collective, in the order of its buffer. */
    default int[] destinations(int rank) {
        return sources(rank);
    }
}

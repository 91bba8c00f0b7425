package io.rondo.collective.schedule;

import java.util.Locale;

/** The collective operations, as far as they differ in their algorithms. */
public enum CollectiveKind {
    BARRIER,
    BCAST,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    SCAN,
    EXSCAN,
    NEIGHBOR_ALLGATHER,
    NEIGHBOR_ALLTOALL;

    /** Its name in settings and reports. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean hasRoot() {
        return startsAtRoot() || this == GATHER || this == GATHERV || this == REDUCE;
    }

    /** Whether the data goes from the root to the others. */
    public boolean startsAtRoot() {
        return this == BCAST || this == SCATTER || this == SCATTERV;
    }

    public boolean reduces() {
        return this == ALLREDUCE || this == REDUCE || this == REDUCE_SCATTER || this == SCAN || this == EXSCAN;
    }

    public boolean isAllToAll() {
        return this == ALLTOALL || this == ALLTOALLV;
    }

    public boolean isAmongNeighbors() {
        return this == NEIGHBOR_ALLGATHER || this == NEIGHBOR_ALLTOALL;
    }

    /** Whether a send buffer has a block for each peer. */
    public boolean scatters() {
        return isAllToAll() || this == SCATTER || this == SCATTERV || this == NEIGHBOR_ALLTOALL;
    }

    /** Whether a receive buffer has a block for each peer. */
    public boolean gathers() {
        return isAllToAll()
                || isAmongNeighbors()
                || this == GATHER
                || this == GATHERV
                || this == ALLGATHER
                || this == ALLGATHERV;
    }

    /** Whether a call within one group has a size that every rank knows. */
    public boolean hasSize() {
        return !(this == BARRIER || this == GATHERV || this == SCATTERV || this == ALLTOALLV || isAmongNeighbors());
    }
}

package io.rondo.collective.schedule;

import io.rondo.datatype.ValueOrder;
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
    public final String label = name().toLowerCase(Locale.ROOT);

    /** The {@link CallSignature} of such a call. The root, and the ordinals of operator and type, are -1 for none. */
    public long signature(int root, int operator, int type, ValueOrder order) {
        return (ordinal() + 1L)
                | (operator + 1L) << CallSignature.OPERATOR_SHIFT
                | (type + 1L) << CallSignature.TYPE_SHIFT
                | (long) order.ordinal() << CallSignature.ORDER_SHIFT
                | (root + 1L) << CallSignature.ROOT_SHIFT;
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
        return this != BARRIER && !startsAtRoot() && !reduces();
    }

    /** Whether a call within one group has a size that every rank knows. */
    public boolean hasSize() {
        return !(this == BARRIER || this == GATHERV || this == SCATTERV || this == ALLTOALLV || isAmongNeighbors());
    }
}

package io.rondo.bench.loop;

/** The operations that all ranks take part in, and how many blocks of the message size their buffers hold. */
public enum CollectiveOperation {
    BARRIER,
    BCAST,
    REDUCE,
    ALLREDUCE,
    /** The size is that of the whole vector, which is split as evenly as it can be. */
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL,
    ALLTOALLV,
    /** Every rank sends to the next and receives from the one before. */
    RING;

    public boolean reduces() {
        return this == REDUCE || this == ALLREDUCE || this == REDUCE_SCATTER || this == REDUCE_SCATTER_BLOCK;
    }

    public boolean isRooted() {
        return this == BCAST || this == REDUCE || this == GATHER || this == SCATTER;
    }

    /** The blocks in the larger of the two buffers. */
    public int blocks(int ranks) {
        return Math.max(sendBlocks(ranks), receiveBlocks(ranks));
    }

    public int sendBlocks(int ranks) {
        return this == SCATTER || this == REDUCE_SCATTER_BLOCK || this == ALLTOALL || this == ALLTOALLV ? ranks : 1;
    }

    public int receiveBlocks(int ranks) {
        return this == GATHER || this == ALLGATHER || this == ALLTOALL || this == ALLTOALLV ? ranks : 1;
    }
}

package io.rondo.collective;

import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.progress.Operation;
import org.jspecify.annotations.Nullable;

/**
 * The collectives of one communicator, as one rank calls them. Each method starts one and returns its operation, which
 * the caller awaits and releases. Arguments must be valid; payloads and arrays are copied, so they can be reused at once.
 *
 * <p>A buffer is null where MPI ignores it, and where MPI says {@code MPI_IN_PLACE}. The count of a buffer that holds a
 * block for each rank is that of one block. Where there are count arrays, the payload's own count is ignored, and
 * displacements are in extents of its layout, or in bytes where there is a layout for each block. Arrays may be longer
 * than needed. The send and the receive buffer may be the same array.
 *
 * <p>What a reduction throws becomes the cause of the operation's error, whose class is then {@code OP}.
 */
public final class CommCollectives {
    /** As a root on an intercommunicator: another rank of our group is the root. As a neighbour: there is none. */
    public static final int PROC_NULL = -2;

    /** As a root on an intercommunicator: this rank is the root. */
    public static final int ROOT = -4;

    private final Schedules schedules;
    private final Arguments next = new Arguments();

    CommCollectives(Schedules schedules) {
        this.schedules = schedules;
    }

    public Operation barrier() {
        return schedules.start(next.of(CollectiveKind.BARRIER, null, null));
    }

    public Operation bcast(@Nullable Payload data, int root) {
        return schedules.start(next.of(CollectiveKind.BCAST, null, data).root(root));
    }

    public Operation gather(@Nullable Payload send, @Nullable Payload receive, int root) {
        return schedules.start(next.of(CollectiveKind.GATHER, send, receive).root(root));
    }

    public Operation gatherv(
            @Nullable Payload send,
            @Nullable Payload receive,
            int @Nullable [] counts,
            int @Nullable [] displacements,
            int root) {
        return schedules.start(
                next.of(CollectiveKind.GATHERV, send, receive).root(root).receiving(counts, displacements, null));
    }

    public Operation scatter(@Nullable Payload send, @Nullable Payload receive, int root) {
        return schedules.start(next.of(CollectiveKind.SCATTER, send, receive).root(root));
    }

    public Operation scatterv(
            @Nullable Payload send,
            int @Nullable [] counts,
            int @Nullable [] displacements,
            @Nullable Payload receive,
            int root) {
        return schedules.start(
                next.of(CollectiveKind.SCATTERV, send, receive).root(root).sending(counts, displacements, null));
    }

    public Operation allGather(@Nullable Payload send, Payload receive) {
        return schedules.start(next.of(CollectiveKind.ALLGATHER, send, receive));
    }

    public Operation allGatherv(
            @Nullable Payload send, Payload receive, int @Nullable [] counts, int @Nullable [] displacements) {
        return schedules.start(
                next.of(CollectiveKind.ALLGATHERV, send, receive).receiving(counts, displacements, null));
    }

    public Operation allToAll(@Nullable Payload send, Payload receive) {
        return schedules.start(next.of(CollectiveKind.ALLTOALL, send, receive));
    }

    public Operation allToAllv(
            @Nullable Payload send,
            int @Nullable [] sendCounts,
            int @Nullable [] sendDisplacements,
            Payload receive,
            int @Nullable [] receiveCounts,
            int @Nullable [] receiveDisplacements) {
        return allToAllw(send, sendCounts, sendDisplacements, null, receive, receiveCounts, receiveDisplacements, null);
    }

    public Operation allToAllw(
            @Nullable Payload send,
            int @Nullable [] sendCounts,
            int @Nullable [] sendDisplacements,
            Layout @Nullable [] sendLayouts,
            Payload receive,
            int @Nullable [] receiveCounts,
            int @Nullable [] receiveDisplacements,
            Layout @Nullable [] receiveLayouts) {
        return schedules.start(next.of(CollectiveKind.ALLTOALLV, send, receive)
                .sending(sendCounts, sendDisplacements, sendLayouts)
                .receiving(receiveCounts, receiveDisplacements, receiveLayouts));
    }

    public Operation reduce(@Nullable Payload send, @Nullable Payload receive, Reduction reduction, int root) {
        return schedules.start(
                next.of(CollectiveKind.REDUCE, send, receive).root(root).reducing(reduction));
    }

    public Operation allReduce(@Nullable Payload send, Payload receive, Reduction reduction) {
        return schedules.start(next.of(CollectiveKind.ALLREDUCE, send, receive).reducing(reduction));
    }

    /** In place, the receive buffer holds the whole vector, and this rank's part of the result is left at its start. */
    public Operation reduceScatter(@Nullable Payload send, Payload receive, int[] counts, Reduction reduction) {
        return schedules.start(next.of(CollectiveKind.REDUCE_SCATTER, send, receive)
                .receiving(counts, null, null)
                .reducing(reduction));
    }

    /** The receive buffer's count is that of each rank's part; the send buffer's count is ignored. */
    public Operation reduceScatterBlock(@Nullable Payload send, Payload receive, Reduction reduction) {
        return schedules.start(
                next.of(CollectiveKind.REDUCE_SCATTER, send, receive).reducing(reduction));
    }

    public Operation scan(@Nullable Payload send, Payload receive, Reduction reduction) {
        return schedules.start(next.of(CollectiveKind.SCAN, send, receive).reducing(reduction));
    }

    /** Leaves the receive buffer of rank 0 alone. */
    public Operation exScan(@Nullable Payload send, Payload receive, Reduction reduction) {
        return schedules.start(next.of(CollectiveKind.EXSCAN, send, receive).reducing(reduction));
    }

    public Operation neighborAllGather(Neighbors neighbors, Payload send, Payload receive) {
        return schedules.start(
                next.of(CollectiveKind.NEIGHBOR_ALLGATHER, send, receive).among(neighbors));
    }

    public Operation neighborAllGatherv(
            Neighbors neighbors,
            Payload send,
            Payload receive,
            int @Nullable [] counts,
            int @Nullable [] displacements) {
        return schedules.start(next.of(CollectiveKind.NEIGHBOR_ALLGATHER, send, receive)
                .among(neighbors)
                .receiving(counts, displacements, null));
    }

    public Operation neighborAllToAll(Neighbors neighbors, Payload send, Payload receive) {
        return schedules.start(
                next.of(CollectiveKind.NEIGHBOR_ALLTOALL, send, receive).among(neighbors));
    }

    public Operation neighborAllToAllv(
            Neighbors neighbors,
            Payload send,
            int @Nullable [] sendCounts,
            int @Nullable [] sendDisplacements,
            Payload receive,
            int @Nullable [] receiveCounts,
            int @Nullable [] receiveDisplacements) {
        return schedules.start(next.of(CollectiveKind.NEIGHBOR_ALLTOALL, send, receive)
                .among(neighbors)
                .sending(sendCounts, sendDisplacements, null)
                .receiving(receiveCounts, receiveDisplacements, null));
    }

    /**
     * Gives up what the communicator holds, as soon as its pending collectives have ended.
     *
     * @param whenIdle runs then, perhaps at once; from then on the contexts are no longer used
     */
    public void free(Runnable whenIdle) {
        schedules.free(whenIdle);
    }
}

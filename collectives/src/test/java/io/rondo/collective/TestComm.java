package io.rondo.collective;

import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.BufferArgument;
import io.rondo.collective.schedule.CollectiveArguments;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Neighbors;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.devices.TestStream;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import org.jspecify.annotations.Nullable;

/** Fills the arguments of collectives as package {@code mpi} does. A buffer is null where it is ignored, or in place. */
final class TestComm {
    /** On which calls are enqueued, if they are. */
    @Nullable
    TestStream stream;

    /** Whether each enqueued call is followed by a wait for its stream. Its operation ends before a kernel of NCCL's does. */
    boolean drainsStream;

    /** Whether each call is waited for at once. */
    boolean blocking;

    private final CommCollectives comm;
    private final CollectiveArguments call = new CollectiveArguments();
    private final int rank;
    private final int size;
    private final int peers;
    private final boolean inter;

    TestComm(Collectives collectives, Context local, @Nullable Context remote) {
        this.comm = collectives.of(local, remote);
        this.rank = local.rank;
        this.size = local.size();
        this.peers = remote == null ? size : remote.size();
        this.inter = remote != null;
    }

    ImmediateCollective immediate(CollectiveKind kind) {
        return comm.immediate(kind);
    }

    void free(Runnable whenIdle) {
        comm.free(whenIdle);
    }

    Operation barrier() {
        return start(CollectiveKind.BARRIER, 0, null);
    }

    Operation bcast(Payload data, int root) {
        pass(call.receive, root == CollectiveArguments.PROC_NULL ? null : data, 1, null, null);
        return start(CollectiveKind.BCAST, root, null);
    }

    Operation gather(@Nullable Payload send, @Nullable Payload receive, int root) {
        return gatherv(send, receive, null, null, root);
    }

    Operation gatherv(@Nullable Payload send, @Nullable Payload receive, int[] counts, int[] displacements, int root) {
        pass(call.send, root >= 0 ? send : null, 1, null, null);
        pass(call.receive, isRoot(root) ? receive : null, peers, counts, displacements);
        return start(counts == null ? CollectiveKind.GATHER : CollectiveKind.GATHERV, root, null);
    }

    Operation scatter(@Nullable Payload send, @Nullable Payload receive, int root) {
        return scatterv(send, null, null, receive, root);
    }

    Operation scatterv(@Nullable Payload send, int[] counts, int[] displacements, @Nullable Payload receive, int root) {
        pass(call.send, isRoot(root) ? send : null, peers, counts, displacements);
        pass(call.receive, root >= 0 ? receive : null, 1, null, null);
        return start(counts == null ? CollectiveKind.SCATTER : CollectiveKind.SCATTERV, root, null);
    }

    Operation allGather(@Nullable Payload send, Payload receive) {
        return allGatherv(send, receive, null, null);
    }

    Operation allGatherv(@Nullable Payload send, Payload receive, int[] counts, int[] displacements) {
        pass(call.send, send, 1, null, null);
        pass(call.receive, receive, peers, counts, displacements);
        return start(counts == null ? CollectiveKind.ALLGATHER : CollectiveKind.ALLGATHERV, 0, null);
    }

    Operation allToAll(@Nullable Payload send, Payload receive) {
        return allToAllv(send, null, null, receive, null, null);
    }

    Operation allToAllv(
            @Nullable Payload send, int[] sent, int[] sentAt, Payload receive, int[] received, int[] receivedAt) {
        return allToAllw(send, sent, sentAt, null, receive, received, receivedAt, null);
    }

    Operation allToAllw(
            @Nullable Payload send,
            int[] sent,
            int[] sentAt,
            Layout[] sentAs,
            Payload receive,
            int[] received,
            int[] receivedAt,
            Layout[] receivedAs) {
        if (send != null) {
            call.send.set(send, send.count(), peers, null).vary(sent, sentAt, sentAs);
        }
        call.receive.set(receive, receive.count(), peers, null).vary(received, receivedAt, receivedAs);
        return start(received == null ? CollectiveKind.ALLTOALL : CollectiveKind.ALLTOALLV, 0, null);
    }

    Operation reduce(@Nullable Payload send, @Nullable Payload receive, Reduction reduction, int root) {
        pass(call.send, root < 0 ? null : send == null && !isRoot(root) ? receive : send, 1, null, null);
        pass(call.receive, isRoot(root) ? receive : null, 1, null, null);
        return start(CollectiveKind.REDUCE, root, reduction);
    }

    Operation allReduce(@Nullable Payload send, Payload receive, Reduction reduction) {
        return combine(CollectiveKind.ALLREDUCE, send, receive, reduction);
    }

    Operation scan(@Nullable Payload send, Payload receive, Reduction reduction) {
        return combine(CollectiveKind.SCAN, send, receive, reduction);
    }

    Operation exScan(@Nullable Payload send, Payload receive, Reduction reduction) {
        return combine(CollectiveKind.EXSCAN, send, receive, reduction);
    }

    Operation reduceScatterBlock(@Nullable Payload send, Payload receive, Reduction reduction) {
        return reduceScatter(send, receive, null, reduction);
    }

    Operation reduceScatter(@Nullable Payload send, Payload receive, int[] counts, Reduction reduction) {
        call.send
                .set(send == null ? receive : send, receive.count(), size, null)
                .vary(counts, null, null);
        pass(call.receive, receive, 1, null, null);
        return start(CollectiveKind.REDUCE_SCATTER, 0, reduction);
    }

    Operation amongNeighbors(
            CollectiveKind kind,
            Neighbors neighbors,
            Payload send,
            Payload receive,
            int[] counts,
            int[] displacements) {
        pass(call.send, send, kind.scatters() ? neighbors.destinations().length : 1, null, null);
        pass(call.receive, receive, neighbors.sources().length, counts, displacements);
        Operation started = comm.start(call.set(kind, 0, null, neighbors));
        call.clear();
        return started;
    }

    private Operation combine(CollectiveKind kind, @Nullable Payload send, Payload receive, Reduction reduction) {
        pass(call.send, send, 1, null, null);
        pass(call.receive, receive, 1, null, null);
        return start(kind, 0, reduction);
    }

    private boolean isRoot(int root) {
        return root == (inter ? CollectiveArguments.ROOT : rank);
    }

    private Operation start(CollectiveKind kind, int root, @Nullable Reduction reduction) {
        try {
            call.set(kind, root, reduction, null);
            if (blocking) {
                return comm.startBlocking(call);
            }
            if (stream == null) {
                return comm.start(call);
            }
            Operation enqueued = stream.enqueue(comm.prepareEnqueued(call, stream.handle));
            if (drainsStream) {
                stream.synchronize();
            }
            return enqueued;
        } finally {
            call.clear();
        }
    }

    private static void pass(
            BufferArgument argument, @Nullable Payload buffer, int blocks, int[] counts, int[] displacements) {
        if (buffer != null) {
            argument.set(buffer, buffer.count(), blocks, null).vary(counts, displacements, null);
        }
    }
}

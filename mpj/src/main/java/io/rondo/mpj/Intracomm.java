package io.rondo.mpj;

import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A communicator within one group of ranks, which has the collectives.
 *
 * <p>One array may be both the send and the receive buffer. Arguments that only the root uses are ignored elsewhere.
 * Displacements count array elements from the offset. Of objects, a rank gets its own part as it is, not as a copy. A call
 * that makes a communicator returns null to the ranks that it leaves out.
 */
public class Intracomm extends Comm {
    // In place of a reduction's root.
    private static final int TO_ALL = -1;
    private static final int AS_PREFIX = -2;

    Intracomm(mpi.Intracomm core) {
        super(core);
    }

    @Override
    public Object clone() throws MPIException {
        return new Intracomm(intra().dup());
    }

    /** Makes a communicator for each colour, ordered by key and then by rank. {@link MPI#UNDEFINED} stays out. */
    public @Nullable Intracomm Split(int colour, int key) throws MPIException {
        mpi.Intracomm part = intra().split(colour == MPI.UNDEFINED ? mpi.MPI.UNDEFINED : colour, key);
        return part.isNull() ? null : new Intracomm(part);
    }

    /** Makes a communicator of a group. Only its members need to call it. */
    public @Nullable Intracomm Create(Group group) throws MPIException {
        mpi.Intracomm part = intra().createGroup(group.core, 0);
        return part.isNull() ? null : new Intracomm(part);
    }

    /** {@link #Create} as mpiJava spells it. */
    public @Nullable Intracomm Creat(Group group) throws MPIException {
        return Create(group);
    }

    /** Arranges the first ranks in a grid with these lengths, whose periodic dimensions wrap around. */
    public @Nullable Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        mpi.CartComm grid = intra().createCart(dims, periods, reorder);
        return grid.isNull() ? null : new Cartcomm(grid);
    }

    /** Arranges the first ranks in a graph. The neighbours of node i end at {@code index[i]} in {@code edges}. */
    public @Nullable Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
        mpi.GraphComm graph = intra().createGraph(index, edges, reorder);
        return graph.isNull() ? null : new Graphcomm(graph);
    }

    /** Returns once every rank has called it. */
    public void Barrier() throws MPIException {
        core.barrier();
    }

    /** Copies the root's buffer to every other rank. */
    public void Bcast(@Nullable Object buf, int offset, int count, Datatype type, int root) throws MPIException {
        DataMovement.bcast(core, Blocks.one(buf, offset, count, type), checkRoot(root));
    }

    /** Collects a block from each rank at the root, in rank order. The receive count is that of one block. */
    public void Gather(
            @Nullable Object sendBuf,
            int sendOffset,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvOffset,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        Blocks all = isRoot(root) ? Blocks.equal(Size(), recvBuf, recvOffset, recvCount, recvType) : Blocks.none();
        DataMovement.gather(core, Blocks.one(sendBuf, sendOffset, sendCount, sendType), all, root);
    }

    /** Collects blocks of different sizes at the root. */
    public void Gatherv(
            @Nullable Object sendBuf,
            int sendOffset,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvOffset,
            int @Nullable [] recvCounts,
            int @Nullable [] displs,
            Datatype recvType,
            int root)
            throws MPIException {
        Blocks all =
                isRoot(root) ? Blocks.varied(Size(), recvBuf, recvOffset, recvCounts, displs, recvType) : Blocks.none();
        DataMovement.gather(core, Blocks.one(sendBuf, sendOffset, sendCount, sendType), all, root);
    }

    /** Hands each rank one block of the root's buffer, in rank order. The send count is that of one block. */
    public void Scatter(
            @Nullable Object sendBuf,
            int sendOffset,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvOffset,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        Blocks all = isRoot(root) ? Blocks.equal(Size(), sendBuf, sendOffset, sendCount, sendType) : Blocks.none();
        DataMovement.scatter(core, all, Blocks.one(recvBuf, recvOffset, recvCount, recvType), root);
    }

    /** Hands each rank a block of its own size. */
    public void Scatterv(
            @Nullable Object sendBuf,
            int sendOffset,
            int @Nullable [] sendCounts,
            int @Nullable [] displs,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvOffset,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        Blocks all =
                isRoot(root) ? Blocks.varied(Size(), sendBuf, sendOffset, sendCounts, displs, sendType) : Blocks.none();
        DataMovement.scatter(core, all, Blocks.one(recvBuf, recvOffset, recvCount, recvType), root);
    }

    /** Gives every rank the blocks of all, in rank order. The receive count is that of one block. */
    public void Allgather(
            @Nullable Object sendBuf,
            int sendOffset,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvOffset,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        DataMovement.allGather(
                core,
                Blocks.one(sendBuf, sendOffset, sendCount, sendType),
                Blocks.equal(Size(), recvBuf, recvOffset, recvCount, recvType));
    }

    /** Gives every rank the blocks of all, which differ in size. */
    public void Allgatherv(
            @Nullable Object sendBuf,
            int sendOffset,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvOffset,
            int[] recvCounts,
            int[] displs,
            Datatype recvType)
            throws MPIException {
        DataMovement.allGather(
                core,
                Blocks.one(sendBuf, sendOffset, sendCount, sendType),
                Blocks.varied(Size(), recvBuf, recvOffset, recvCounts, displs, recvType));
    }

    /** Sends block j of rank i to block i of rank j. The counts are those of one block. */
    public void Alltoall(
            @Nullable Object sendBuf,
            int sendOffset,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvOffset,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        DataMovement.allToAll(
                core,
                Blocks.equal(Size(), sendBuf, sendOffset, sendCount, sendType),
                Blocks.equal(Size(), recvBuf, recvOffset, recvCount, recvType));
    }

    /** An {@link #Alltoall} of blocks that differ in size. */
    public void Alltoallv(
            @Nullable Object sendBuf,
            int sendOffset,
            int[] sendCounts,
            int[] sendDispls,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvOffset,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        DataMovement.allToAll(
                core,
                Blocks.varied(Size(), sendBuf, sendOffset, sendCounts, sendDispls, sendType),
                Blocks.varied(Size(), recvBuf, recvOffset, recvCounts, recvDispls, recvType));
    }

    /** Combines all ranks' vectors, item by item, and leaves the result at the root. */
    public void Reduce(
            @Nullable Object sendBuf,
            int sendOffset,
            @Nullable Object recvBuf,
            int recvOffset,
            int count,
            Datatype type,
            Op op,
            int root)
            throws MPIException {
        reduce(sendBuf, sendOffset, recvBuf, recvOffset, count, type, op, checkRoot(root));
    }

    /** Combines all ranks' vectors, and gives every rank the result. */
    public void Allreduce(
            @Nullable Object sendBuf,
            int sendOffset,
            @Nullable Object recvBuf,
            int recvOffset,
            int count,
            Datatype type,
            Op op)
            throws MPIException {
        reduce(sendBuf, sendOffset, recvBuf, recvOffset, count, type, op, TO_ALL);
    }

    /** Gives rank i the combination of the vectors of ranks 0 to i. */
    public void Scan(
            @Nullable Object sendBuf,
            int sendOffset,
            @Nullable Object recvBuf,
            int recvOffset,
            int count,
            Datatype type,
            Op op)
            throws MPIException {
        reduce(sendBuf, sendOffset, recvBuf, recvOffset, count, type, op, AS_PREFIX);
    }

    /** Combines all ranks' vectors, and hands rank i the next {@code recvCounts[i]} items of the result. */
    public void Reduce_scatter(
            @Nullable Object sendBuf,
            int sendOffset,
            @Nullable Object recvBuf,
            int recvOffset,
            int[] recvCounts,
            Datatype type,
            Op op)
            throws MPIException {
        if (recvCounts.length < Size()) {
            throw new MPIException("MPI_ERR_COUNT: " + Size() + " ranks need as many counts");
        }
        int before = Arrays.stream(recvCounts, 0, Rank()).sum();
        int total = Arrays.stream(recvCounts, 0, Size()).sum();
        // A program's function expects the whole vector, so every rank computes it.
        int origin = (int) -Math.min(0, type.lowest(total));
        Object whole = type.base.newArray(origin + Math.max(0, type.highest(total)));
        reduce(sendBuf, sendOffset, whole, origin, total, type, op, TO_ALL);
        int own = recvCounts[Rank()];
        Blocks.one(recvBuf, recvOffset, own, type)
                .insert(0, type.extract(whole, origin + (long) before * type.Extent(), own));
    }

    private void reduce(
            @Nullable Object sendBuf,
            int sendOffset,
            @Nullable Object recvBuf,
            int recvOffset,
            int count,
            Datatype type,
            Op op,
            int root) {
        Blocks in = Blocks.one(sendBuf, sendOffset, count, type);
        Blocks out = Blocks.one(recvBuf, recvOffset, count, type);
        if (in.holdsObjects()) {
            op.checkForObjects();
            reduceObjects(
                    in,
                    out,
                    count,
                    op,
                    root,
                    sendBuf == null ? Object.class : sendBuf.getClass().componentType());
            return;
        }
        Op.Binding call = op.bind(type, count);
        in.openToSend();
        if (root < 0 || root == Rank()) {
            out.openToReceive(in.sizes);
        }
        switch (root) {
            case TO_ALL -> core.allReduce(in.data, out.data, call.count(), call.coreType(), call.op());
            case AS_PREFIX -> intra().scan(in.data, out.data, call.count(), call.coreType(), call.op());
            default -> core.reduce(in.data, out.data, call.count(), call.coreType(), call.op(), root);
        }
        out.deliver();
    }

    /** Objects have no fixed size, which the core's reductions need, so whoever gets a result collects its operands. */
    private void reduceObjects(Blocks in, Blocks out, int count, Op op, int root, Class<?> element) {
        Object own = in.extract(0);
        List<Object> operands = root < 0 ? core.allGatherObject(own) : core.gatherObject(own, root);
        if (operands.isEmpty()) {
            return;
        }
        // The function may change its operands.
        operands.set(Rank(), BaseType.deserialize(new ByteArrayInputStream(BaseType.serialize(own))));
        int last = root == AS_PREFIX ? Rank() : Size() - 1;
        for (int rank = 1; rank <= last; rank++) {
            op.combine(operands.get(rank - 1), operands.get(rank), count, in.type, element);
        }
        out.insert(0, operands.get(last));
    }

    private boolean isRoot(int root) {
        return checkRoot(root) == Rank();
    }

    private int checkRoot(int root) {
        if (root < 0 || root >= Size()) {
            throw new MPIException("MPI_ERR_ROOT: there is no rank " + root + " among " + Size());
        }
        return root;
    }

    private mpi.Intracomm intra() {
        return (mpi.Intracomm) core;
    }
}

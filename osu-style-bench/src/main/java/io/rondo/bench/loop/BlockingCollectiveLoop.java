package io.rondo.bench.loop;

import mpi.Comm;
import mpi.Datatype;

/** Times one blocking call. OSU separates the calls by an untimed barrier; nccl-tests runs them back to back. */
public final class BlockingCollectiveLoop extends CollectiveLoop {
    private final boolean separated;

    public BlockingCollectiveLoop(Comm comm, CollectiveOperands operands, boolean backToBack) {
        super(comm, operands);
        this.separated = !backToBack && operands.collective != CollectiveOperation.BARRIER;
    }

    /** The same call in place, on one of this loop's buffers. */
    public TimedLoop inPlace() {
        return new BlockingCollectiveLoop(comm, operands.inLargerBuffer(), !separated);
    }

    @Override
    double iterate() {
        Object out = operands.out.handle();
        Object in = operands.in.handle();
        long start = System.nanoTime();
        if (out == in) {
            callInPlace(in, operands.count, operands.datatype);
        } else {
            call(out, in, operands.count, operands.datatype);
        }
        long end = System.nanoTime();
        if (separated) {
            comm.barrier();
        }
        return (double) (end - start);
    }

    private void call(Object out, Object in, int count, Datatype type) {
        int[] counts = operands.counts;
        int[] offsets = operands.displacements;
        switch (operands.collective) {
            case BARRIER -> comm.barrier();
            case BCAST -> comm.bcast(out, count, type, operands.root);
            case REDUCE -> comm.reduce(out, in, count, type, operands.op, operands.root);
            case ALLREDUCE -> comm.allReduce(out, in, count, type, operands.op);
            case REDUCE_SCATTER -> comm.reduceScatter(out, in, counts, type, operands.op);
            case REDUCE_SCATTER_BLOCK -> comm.reduceScatterBlock(out, in, count, type, operands.op);
            case GATHER -> comm.gather(out, count, type, in, count, type, operands.root);
            case SCATTER -> comm.scatter(out, count, type, in, count, type, operands.root);
            case ALLGATHER -> comm.allGather(out, count, type, in, count, type);
            case ALLTOALL -> comm.allToAll(out, count, type, in, count, type);
            case ALLTOALLV -> comm.allToAllv(out, counts, offsets, type, in, counts, offsets, type);
            case RING -> comm.sendRecv(out, count, type, operands.next(), 0, in, count, type, operands.previous(), 0);
        }
    }

    private void callInPlace(Object both, int count, Datatype type) {
        switch (operands.collective) {
            case REDUCE -> comm.reduce(both, count, type, operands.op, operands.root);
            case ALLREDUCE -> comm.allReduce(both, count, type, operands.op);
            case REDUCE_SCATTER_BLOCK -> comm.reduceScatterBlock(both, count, type, operands.op);
            case ALLGATHER -> comm.allGather(both, count, type);
            case RING -> comm.sendRecvReplace(both, count, type, operands.next(), 0, operands.previous(), 0);
            // The Java bindings spell an all-to-all in place by naming one buffer twice, and a broadcast has only one.
            default -> call(both, both, count, type);
        }
    }
}

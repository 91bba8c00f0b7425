package io.rondo.transport.cudaipc;

import io.rondo.cuda.CopyStream;
import io.rondo.cuda.GpuContext;
import io.rondo.memory.Completion;
import io.rondo.transport.JobContext;
import java.util.ArrayDeque;

/** Runs transfers in one of this rank's contexts. */
final class CopyEngine {
    private final int rank;
    private final GpuContext gpu;
    private final CopyStream copyStream;
    private final MappingCache mappings;
    private final ArrayDeque<IpcCopy> running = new ArrayDeque<>();

    /** Those that run for other ranks. */
    private final ArrayDeque<IpcCopy> served = new ArrayDeque<>();

    private final ArrayDeque<IpcCopy> spare = new ArrayDeque<>();

    CopyEngine(JobContext job, GpuContext gpu) {
        this.rank = job.processes().rank();
        this.gpu = gpu;
        this.copyStream = gpu.copyStream();
        this.mappings = new MappingCache(job, gpu, () -> finishEnded(served));
    }

    GpuContext gpu() {
        return gpu;
    }

    IpcCopy newTransfer() {
        IpcCopy transfer = spare.pollLast();
        return transfer != null ? transfer : new IpcCopy(this);
    }

    /** Adds a transfer that was reached to the next launch. */
    void run(IpcCopy transfer) {
        copyStream.copy(transfer.from.address, transfer.to.address, transfer.bytes);
        transfer.ticket = copyStream.ticket();
        (transfer.isForAnotherRank() ? served : running).addLast(transfer);
    }

    /** Ends the transfers that the GPU has finished, and returns whether there were any. */
    boolean poll() {
        boolean any = finishEnded(running);
        return finishEnded(served) || any;
    }

    boolean isBusy() {
        return !running.isEmpty() || !served.isEmpty();
    }

    /** Ends a transfer whose bytes have arrived, whoever moved them. */
    void finish(IpcCopy transfer) {
        Completion done = transfer.clear();
        recycle(transfer);
        if (done != null) {
            done.complete();
        }
    }

    void close() {
        if (isBusy() && gpu.isAlive()) {
            copyStream.drain();
        }
        mappings.close();
    }

    /** Finds the address of a key in this context, which holds until {@link #release}; false if it cannot. */
    boolean reach(IpcKey key, IpcCopy.End end) {
        if (key.rank() == rank) {
            end.address = key.address();
            return key.context() == gpu.context();
        }
        Mapping mapping = mappings.acquire(key);
        if (mapping == null) {
            return false;
        }
        end.mapping = mapping;
        end.address = mapping.address + key.offset();
        return true;
    }

    /** Takes back a transfer that has ended or will not run. */
    void recycle(IpcCopy transfer) {
        release(transfer.from);
        release(transfer.to);
        spare.addLast(transfer);
    }

    void release(IpcCopy.End end) {
        if (end.mapping != null) {
            mappings.release(end.mapping);
            end.mapping = null;
        }
    }

    private boolean finishEnded(ArrayDeque<IpcCopy> transfers) {
        boolean any = false;
        while (!transfers.isEmpty() && copyStream.isDone(transfers.getFirst().ticket)) {
            finish(transfers.removeFirst());
            any = true;
        }
        return any;
    }
}

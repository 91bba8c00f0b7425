package io.rondo.transport.cudaipc;

import io.rondo.cuda.Gpu;
import io.rondo.cuda.Lane;
import io.rondo.transport.Completion;
import io.rondo.transport.Site;
import java.util.ArrayDeque;

/** Runs transfers in one of this rank's contexts. */
final class Engine {
    private final int rank;
    private final Gpu gpu;
    private final Lane lane;
    private final Mappings mappings;
    private final ArrayDeque<Transfer> running = new ArrayDeque<>();

    /** Those that run for other ranks. */
    private final ArrayDeque<Transfer> served = new ArrayDeque<>();

    private final ArrayDeque<Transfer> spare = new ArrayDeque<>();

    Engine(Site site, Gpu gpu) {
        this.rank = site.roster().rank();
        this.gpu = gpu;
        this.lane = gpu.lane();
        this.mappings = new Mappings(site, gpu, () -> finishEnded(served));
    }

    Gpu gpu() {
        return gpu;
    }

    Transfer newTransfer() {
        Transfer transfer = spare.pollLast();
        return transfer != null ? transfer : new Transfer(this);
    }

    /** Adds a transfer that was reached to the next launch. */
    void run(Transfer transfer) {
        lane.copy(transfer.from.address, transfer.to.address, transfer.bytes);
        transfer.ticket = lane.ticket();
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
    void finish(Transfer transfer) {
        Completion done = transfer.clear();
        recycle(transfer);
        if (done != null) {
            done.complete();
        }
    }

    void close() {
        if (isBusy() && gpu.isAlive()) {
            lane.drain();
        }
        mappings.close();
    }

    /** Finds the address of a key in this context, which holds until {@link #release}; false if it cannot. */
    boolean reach(Key key, Transfer.End end) {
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
    void recycle(Transfer transfer) {
        release(transfer.from);
        release(transfer.to);
        spare.addLast(transfer);
    }

    void release(Transfer.End end) {
        if (end.mapping != null) {
            mappings.release(end.mapping);
            end.mapping = null;
        }
    }

    private boolean finishEnded(ArrayDeque<Transfer> transfers) {
        boolean any = false;
        while (!transfers.isEmpty() && lane.isDone(transfers.getFirst().ticket)) {
            finish(transfers.removeFirst());
            any = true;
        }
        return any;
    }
}

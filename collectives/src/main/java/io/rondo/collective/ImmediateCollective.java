package io.rondo.collective;

import io.rondo.collective.schedule.AlgorithmCounter;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.CommState;
import io.rondo.collective.schedule.Situation;
import io.rondo.collective.segment.SegmentQuota;
import io.rondo.collective.segment.SequenceFlags;
import io.rondo.collective.selection.AlgorithmTable;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.protocol.ImmediatePath;
import io.rondo.transport.Pollable;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one kind of small blocking collective on one node without a schedule. It does just what the schedule of the same
 * algorithm would, so other ranks may take either way. There are three levels, each the fallback of the one before:
 *
 * <ol>
 *   <li>One native call without the rank's lock, as for a message on the {@link ImmediatePath}.
 *   <li>If the rank has other work, this is an operation that the progress engine polls with the same native call.
 *   <li>If anything is amiss, or the wait is long, a schedule takes the call over and finds out why.
 * </ol>
 */
public final class ImmediateCollective extends Operation implements Pollable {
    /** Elements of 16 bytes from so many ranks fit in a small slot. */
    private static final int MOST_RANKS = 256;

    /** What {@link #attempt} returns if it has done nothing. */
    private static final int DECLINED = -3;

    private final CommState comm;
    private final CollectiveKind kind;
    private final ProgressEngine progress;
    private final AlgorithmCounter counter;
    private final long view;

    /** How many blocks a rank sends, and the most bytes of them all; negative if no call takes this path. */
    private final int blocks;

    private final int limit;

    /** The call that the progress engine polls. */
    private long signature;

    private @Nullable Object input;
    private long inputPlain;
    private @Nullable Object output;
    private long outputPlain;
    private int outcome;

    /** The call's thread may wake long after its end, and until then another thread's call needs a schedule. */
    private boolean awaited;

    /** If there is a limit, the communicator's small segment must be open. */
    ImmediateCollective(CommState comm, CollectiveKind kind, int blockLimit) {
        this.comm = comm;
        this.kind = kind;
        this.progress = comm.resources.p2p.progress;
        this.counter = comm.resources.counter(kind, algorithmOf(kind) + " immediate");
        this.view = blockLimit < 0 ? 0 : comm.segment(false).flags().view;
        this.blocks = kind.isAllToAll() ? comm.local.size() : 1;
        this.limit = blocks * blockLimit;
    }

    /** The greatest size of call that can take this path; negative if none can. */
    static int limit(CommState comm, AlgorithmTable table, CollectiveKind kind) {
        int ranks = comm.local.size();
        boolean allowed = !comm.resources.parameters.check() && comm.local.immediate.isOpen();
        if (!allowed || comm.remote != null || ranks > MOST_RANKS || comm.sharingRanks().length < ranks) {
            return -1;
        }
        int most = SegmentQuota.SMALL_SLOT_BYTES / (kind.isAllToAll() ? ranks : 1);
        return (int) table.chosenUpTo(new Situation(kind, 0, ranks, 1, true, true, false), algorithmOf(kind), most);
    }

    /**
     * Makes a call, if it can. If it returns false, the caller must next start the same call with a schedule. Each buffer
     * is null where it is not used, and comes with its description for the {@link ImmediatePath}; that of the input is
     * needed on every rank. Needs no lock.
     *
     * @param signed see {@link CollectiveKind#signature}
     */
    public boolean run(long signed, @Nullable Object from, long fromPlain, @Nullable Object to, long toPlain) {
        int bytes = (int) fromPlain & ImmediatePath.BYTE_COUNT;
        if (bytes > limit || (bytes == 0 && kind != CollectiveKind.BARRIER)) {
            return false;
        }
        Object in = (fromPlain & ImmediatePath.HEAP_BUFFER) != 0 && from instanceof Buffer heap ? heap.array() : from;
        Object out = (toPlain & ImmediatePath.HEAP_BUFFER) != 0 && to instanceof Buffer heap ? heap.array() : to;
        int result = attempt(comm.local.immediate.handle, comm.log.address, view, signed, in, fromPlain, out, toPlain);
        if (result != SequenceFlags.ARRIVED && !runWithLock(result, signed, in, fromPlain, out, toPlain)) {
            return false;
        }
        // Without the lock, threads that finish calls on different communicators at once may lose a count.
        counter.count(bytes / blocks);
        return true;
    }

    @Override
    public boolean poll() {
        outcome = attempt(0, comm.log.address, view, signature, input, inputPlain, output, outputPlain);
        if (outcome != SequenceFlags.WAITING || comm.hasImmediateFailed()) {
            checkPeers();
        }
        return isDone();
    }

    /** Ends the wait, since only a schedule can ask after the other ranks. */
    @Override
    public void checkPeers() {
        if (!isDone()) {
            progress.remove(this);
            input = null;
            output = null;
            complete();
        }
    }

    @Override
    public String describe() {
        return "a small " + kind.label;
    }

    private boolean runWithLock(
            int result, long signed, @Nullable Object from, long fromPlain, @Nullable Object to, long toPlain) {
        progress.enter();
        try {
            // Once another thread has called Finalize, the general path has the error.
            if (!comm.local.immediate.isOpen()
                    || (result == DECLINED && (awaited || !comm.allowsImmediate(!kind.hasRoot())))) {
                return false;
            }
            if (awaited) {
                comm.handOverImmediate();
                return false;
            }
            signature = signed;
            input = from;
            inputPlain = fromPlain;
            output = to;
            outputPlain = toPlain;
            restart();
            progress.add(this);
            progress.pollOnly(this);
            awaited = true;
            progress.await(this, kind.label);
            awaited = false;
            if (outcome != SequenceFlags.ARRIVED) {
                comm.handOverImmediate();
            }
            return outcome == SequenceFlags.ARRIVED;
        } catch (RondoException finalized) {
            checkPeers();
            return false;
        } finally {
            progress.exit();
        }
    }

    private static String algorithmOf(CollectiveKind kind) {
        return kind.reduces() ? "shared_flat" : "shared";
    }

    /**
     * Begins a call, or with the lock held goes on with the unfinished one. It is no static method, so that the log stays
     * reachable meanwhile.
     *
     * @param rank the handle by which it takes the rank and may wait; 0 if the caller has the lock
     * @return unless {@link #DECLINED}, the call has begun; it has ended only if {@link SequenceFlags#ARRIVED}
     */
    private native int attempt(
            long rank,
            long log,
            long flags,
            long signed,
            @Nullable Object from,
            long fromPlain,
            @Nullable Object to,
            long toPlain);
}

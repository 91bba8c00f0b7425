package io.rondo.collective;

import io.rondo.collective.schedule.AlgorithmCounter;
import io.rondo.collective.schedule.CallSignature;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.CommState;
import io.rondo.collective.schedule.Situation;
import io.rondo.collective.segment.SegmentQuota;
import io.rondo.collective.segment.SequenceFlags;
import io.rondo.collective.selection.AlgorithmTable;
import io.rondo.datatype.ValueOrder;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.transport.Pollable;
import java.nio.Buffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Runs a small blocking collective on one node without a schedule, in one native call. It does just what the schedule of
 * the same algorithm would, so other ranks may take either way. If the call has to wait, this is the operation that it
 * waits for; if anything is amiss, or the wait is long, it hands the call over to a schedule, which finds out why.
 */
public final class ImmediateCollective extends Operation implements Pollable {
    /** No larger call takes this path. */
    public static final int MOST_BYTES = SegmentQuota.SMALL_SLOT_BYTES;

    /** The name under which its calls are counted, after that of the algorithm. */
    private static final String SUFFIX = " immediate";

    /** Elements of 16 bytes from so many ranks fit in a small slot. */
    private static final int MOST_RANKS = 256;

    /** A wait in native code holds up the rank's other messages, so it is kept this short. */
    private static final int BRIEF_WAIT_MICROS = 2;

    private static final int IDLE_WAIT_MICROS = 200;

    private static final int KINDS = CollectiveKind.values().length;

    private final CommState comm;
    private final AlgorithmTable table;
    private final ProgressEngine progress;

    /** By kind of collective; null until its first call. */
    private final @Nullable Route[] routes = new Route[KINDS];

    // The call under way.
    private long view;
    private int pattern;
    private long signature;
    private int root;
    private int operator;
    private int type;
    private int callBytes;
    private @Nullable Object input;
    private @Nullable Object output;
    private int outcome;

    ImmediateCollective(CommState comm, AlgorithmTable table) {
        this.comm = comm;
        this.table = table;
        this.progress = comm.resources.p2p.progress();
    }

    /** The greatest size of call that takes this path; negative if none does. */
    int limit(CollectiveKind kind) {
        int ranks = comm.local.size();
        if (comm.resources.parameters.check()
                || !comm.local.immediate.isOpen()
                || patternOf(kind) < 0
                || comm.remote != null
                || ranks > MOST_RANKS
                || comm.sharingRanks().length < ranks) {
            return -1;
        }
        int most = MOST_BYTES / (kind == CollectiveKind.ALLTOALL ? ranks : 1);
        return (int) table.chosenUpTo(new Situation(kind, 0, ranks, 1, true, true, false), algorithmOf(kind), most);
    }

    /**
     * Makes a call on whole arrays or direct buffers, if it can. If it returns false, the caller must at once start the
     * same call with a schedule.
     *
     * @param callRoot like the ordinals of the operator and the type, -1 for none
     * @param size of the vector or of one rank's block; positive except in a barrier
     * @param send null on a rank that sends nothing
     * @param receive null on a rank that gets no result
     */
    public boolean run(
            String name,
            CollectiveKind kind,
            int callRoot,
            int callOperator,
            int callType,
            ValueOrder order,
            int size,
            @Nullable Object send,
            @Nullable Object receive) {
        int index = kind.ordinal();
        Route chosen = routes[index];
        if (chosen == null) {
            chosen = route(kind);
        }
        if (chosen == null || size > chosen.limit) {
            return false;
        }
        long signed = comm.beginImmediate(
                CallSignature.of(index, callRoot, callOperator, callType, order), size, callRoot < 0);
        if (signed == 0) {
            return false;
        }
        view = chosen.view;
        pattern = chosen.pattern;
        signature = signed;
        root = callRoot;
        operator = callOperator;
        type = callType;
        callBytes = size;
        int result = attempt(send, receive, BRIEF_WAIT_MICROS);
        if (result == SequenceFlags.WAITING) {
            result = await(name, send, receive);
        }
        if (result != SequenceFlags.ARRIVED) {
            comm.handOverImmediate();
            return false;
        }
        chosen.counter.count(size);
        comm.endImmediate();
        return true;
    }

    @Override
    public boolean poll() {
        outcome = attempt(input, output, 0);
        if (outcome == SequenceFlags.WAITING && !comm.hasFailureAhead()) {
            return false;
        }
        end();
        return true;
    }

    @Override
    public void checkPeers() {
        end();
    }

    @Override
    public String describe() {
        return "a small collective";
    }

    /** Forgets the limits, since the rules have changed. */
    void forget() {
        Arrays.fill(routes, null);
    }

    private int attempt(@Nullable Object send, @Nullable Object receive, int waitMicros) {
        return SequenceFlags.runWhole(
                view,
                comm.immediateNumber(),
                signature,
                CallSignature.mask(signature),
                pattern,
                root,
                operator,
                type,
                callBytes,
                send,
                send instanceof Buffer ? -1 : 0,
                receive,
                receive instanceof Buffer ? -1 : 0,
                progress.spinMicros,
                waitMicros);
    }

    private int await(String name, @Nullable Object send, @Nullable Object receive) {
        int patience = comm.resources.p2p.isPending() ? 0 : IDLE_WAIT_MICROS;
        outcome = attempt(send, receive, patience);
        if (outcome == SequenceFlags.WAITING) {
            input = send;
            output = receive;
            restart();
            progress.enter();
            progress.add(this);
            try {
                progress.await(this, name);
            } finally {
                end();
                progress.exit();
            }
        }
        return outcome;
    }

    private void end() {
        if (!isDone()) {
            progress.remove(this);
            input = null;
            output = null;
            complete();
        }
    }

    /** Null while the segment is not open, which a schedule may yet change. */
    private @Nullable Route route(CollectiveKind kind) {
        int limit = limit(kind);
        if (limit >= 0 && !comm.segment(false).isOpen()) {
            return null;
        }
        long view = limit < 0 ? 0 : comm.segment(false).flags().view();
        AlgorithmCounter counter = comm.resources.counter(kind, algorithmOf(kind) + SUFFIX);
        routes[kind.ordinal()] = new Route(limit, view, patternOf(kind), counter);
        return routes[kind.ordinal()];
    }

    private static String algorithmOf(CollectiveKind kind) {
        return kind.reduces() ? "shared_flat" : "shared";
    }

    private static int patternOf(CollectiveKind kind) {
        if (kind == CollectiveKind.ALLREDUCE || kind == CollectiveKind.REDUCE) {
            return SequenceFlags.REDUCE;
        } else if (kind == CollectiveKind.BARRIER) {
            return SequenceFlags.BARRIER;
        } else if (kind == CollectiveKind.BCAST) {
            return SequenceFlags.BCAST;
        }
        return kind == CollectiveKind.ALLGATHER
                ? SequenceFlags.ALLGATHER
                : kind == CollectiveKind.ALLTOALL ? SequenceFlags.ALLTOALL : -1;
    }

    /** What is decided once for each kind of collective. */
    private record Route(int limit, long view, int pattern, AlgorithmCounter counter) {}
}

package io.rondo.collective;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.CommState;
import io.rondo.collective.schedule.Situation;
import io.rondo.collective.segment.SegmentQuota;
import io.rondo.collective.segment.SequenceFlags;
import io.rondo.collective.selection.AlgorithmTable;
import io.rondo.diagnostics.FlightEvents;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.protocol.ImmediatePath;
import io.rondo.transport.Pollable;
import org.jspecify.annotations.Nullable;

/**
 * Runs a small blocking collective on one node without a schedule. It does just what the schedule of the same algorithm
 * would, so other ranks may take either way. There are three levels, each the fallback of the one before:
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

    // What attempt returns, beside the constants of SequenceFlags.
    private static final int DECLINED = -3;

    private final CommState comm;
    private final AlgorithmTable table;
    private final long rankHandle;

    /** By kind of collective; null until its first call. */
    private final @Nullable Route[] routes = new Route[CollectiveKind.ALLREDUCE.ordinal() + 1];

    /** The call that the progress engine polls. */
    private long view;

    private int size;
    private @Nullable Object input;
    private long inputPlain;
    private @Nullable Object output;
    private long outputPlain;
    private int outcome;

    /** The call's thread may wake long after its end, and until then another thread's call needs a schedule. */
    private boolean awaited;

    ImmediateCollective(CommState comm, AlgorithmTable table) {
        this.comm = comm;
        this.table = table;
        this.rankHandle = comm.local.immediate.handle;
    }

    /**
     * Makes a call, if it can. If it returns false, the caller must next start the same call with a schedule. Each buffer
     * is null where it is not used, and comes with its description for the {@link ImmediatePath}. Needs no lock.
     *
     * @param signature see {@link CollectiveKind#signature}
     * @param bytes of the vector or of one rank's block; positive except in a barrier
     */
    public boolean run(
            String name,
            CollectiveKind kind,
            long signature,
            int bytes,
            @Nullable Object from,
            long fromPlain,
            @Nullable Object to,
            long toPlain) {
        Route route = routes[kind.ordinal()];
        if (route != null && bytes > route.limit) {
            return false;
        }
        int result = route == null || FlightEvents.isOn()
                ? DECLINED
                : attempt(rankHandle, comm.log.address, route.view, signature, bytes, from, fromPlain, to, toPlain);
        if (route == null || result != SequenceFlags.ARRIVED) {
            return runWithLock(name, kind, result, signature, bytes, from, fromPlain, to, toPlain);
        }
        route.calls++;
        route.bytes += bytes;
        return true;
    }

    @Override
    public boolean poll() {
        outcome = attempt(0, comm.log.address, view, 0, size, input, inputPlain, output, outputPlain);
        if (outcome != SequenceFlags.WAITING || comm.hasImmediateFailed()) {
            end();
        }
        return isDone();
    }

    @Override
    public void checkPeers() {
        end();
    }

    @Override
    public String describe() {
        return "a small collective";
    }

    /** The greatest size of call that takes this path; negative if none does. */
    int limit(CollectiveKind kind) {
        int ranks = comm.local.size();
        boolean onePhase = kind == CollectiveKind.ALLREDUCE
                || kind == CollectiveKind.REDUCE
                || kind == CollectiveKind.BARRIER
                || kind == CollectiveKind.BCAST
                || kind == CollectiveKind.ALLGATHER
                || kind == CollectiveKind.ALLTOALL;
        if (!onePhase
                || comm.resources.parameters.check()
                || !comm.local.immediate.isOpen()
                || comm.remote != null
                || ranks > MOST_RANKS
                || comm.sharingRanks().length < ranks) {
            return -1;
        }
        int most = SegmentQuota.SMALL_SLOT_BYTES / (kind == CollectiveKind.ALLTOALL ? ranks : 1);
        return (int) table.chosenUpTo(new Situation(kind, 0, ranks, 1, true, true, false), algorithmOf(kind), most);
    }

    /** Moves the counts of calls to the rank's counters, and if the rules have changed forgets the limits. */
    void collectCounts(boolean forget) {
        for (int kind = 0; kind < routes.length; kind++) {
            Route route = routes[kind];
            if (route != null) {
                long calls = route.calls;
                long bytes = route.bytes;
                comm.resources
                        .counter(route.kind, algorithmOf(route.kind) + " immediate")
                        .count(calls - route.collectedCalls, bytes - route.collectedBytes);
                route.collectedCalls = calls;
                route.collectedBytes = bytes;
            }
            routes[kind] = forget ? null : route;
        }
    }

    private boolean runWithLock(
            String name,
            CollectiveKind kind,
            int begun,
            long signature,
            int bytes,
            @Nullable Object from,
            long fromPlain,
            @Nullable Object to,
            long toPlain) {
        ProgressEngine progress = comm.resources.p2p.progress;
        progress.enter();
        try {
            Route route = comm.local.immediate.isOpen() ? routeFor(kind) : null;
            int result = begun;
            if (result == DECLINED) {
                if (route == null || bytes > route.limit || !comm.allowsImmediate(!kind.hasRoot())) {
                    return false;
                }
                result = attempt(0, comm.log.address, route.view, signature, bytes, from, fromPlain, to, toPlain);
            }
            if (route != null && result == SequenceFlags.WAITING && !awaited) {
                view = route.view;
                size = bytes;
                input = from;
                inputPlain = fromPlain;
                output = to;
                outputPlain = toPlain;
                result = await(progress, name);
            }
            if (route == null || result != SequenceFlags.ARRIVED) {
                comm.handOverImmediate();
                return false;
            }
            route.calls++;
            route.bytes += bytes;
            return true;
        } finally {
            progress.exit();
        }
    }

    private int await(ProgressEngine progress, String name) {
        outcome = SequenceFlags.WAITING;
        awaited = true;
        restart();
        progress.add(this);
        try {
            progress.await(this, name);
        } catch (RondoException finalized) {
            // The general path has the error for a call that another thread's Finalize has ended.
            end();
        }
        awaited = false;
        return outcome;
    }

    private void end() {
        if (!isDone()) {
            comm.resources.p2p.progress.remove(this);
            input = null;
            output = null;
            complete();
        }
    }

    /** Null while the segment is not open, which a schedule may yet change. */
    private @Nullable Route routeFor(CollectiveKind kind) {
        if (routes[kind.ordinal()] == null) {
            int limit = limit(kind);
            if (limit < 0 || comm.segment(false).isOpen()) {
                routes[kind.ordinal()] = new Route(
                        kind, limit, limit < 0 ? 0 : comm.segment(false).flags().view);
            }
        }
        return routes[kind.ordinal()];
    }

    private static String algorithmOf(CollectiveKind kind) {
        return kind.reduces() ? "shared_flat" : "shared";
    }

    /**
     * Begins a call, or with the lock held goes on with the unfinished one. It is no static method, so that the log stays
     * reachable meanwhile.
     *
     * @param rank the handle by which it takes the rank and may wait; 0 if the caller has the lock
     * @return {@link #DECLINED} if nothing was done; otherwise the call has begun, and has ended only if it is ARRIVED
     */
    private native int attempt(
            long rank,
            long log,
            long flags,
            long signature,
            int bytes,
            @Nullable Object from,
            long fromPlain,
            @Nullable Object to,
            long toPlain);

    /** What is decided once for each kind of collective. Only the calling thread adds to the counts, without the lock. */
    private static final class Route {
        final CollectiveKind kind;
        final int limit;
        final long view;
        long calls;
        long bytes;
        long collectedCalls;
        long collectedBytes;

        Route(CollectiveKind kind, int limit, long view) {
            this.kind = kind;
            this.limit = limit;
            this.view = view;
        }
    }
}

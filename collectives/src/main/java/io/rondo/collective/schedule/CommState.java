package io.rondo.collective.schedule;

import io.rondo.collective.nccl.NcclCommunicator;
import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.SegmentQuota;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the collectives of one communicator share on one rank: their contexts, their segments, and their order. */
@SuppressWarnings("ReferenceEquality")
public final class CommState {

    /** A stray message has been sent by the end of the next synchronizing call, so the one after that can find it. */
    private static final int STRAY_SEARCHES = 2;

    public final RankResources resources;
    public final Context local;

    /** The other group, on an intercommunicator. */
    public final @Nullable Context remote;

    public final CallLog log = new CallLog();

    /** The id of the communicator's own context, by which active messages find this. */
    final int id;

    /** The log that the previous rank sent when it closed the communicator. */
    @Nullable
    CallLog neighborsLog;

    boolean freed;

    private final ArrayDeque<Schedule> running = new ArrayDeque<>(2);

    /** Calls use the segments one at a time, in the order in which they were started. */
    private final ArrayDeque<Schedule> segmentUsers = new ArrayDeque<>(2);

    private int @Nullable [] sharingRanks;
    private @Nullable CollectiveSegment small;
    private @Nullable CollectiveSegment large;
    private Ballot.@Nullable Table ballots;
    private @Nullable NcclCommunicator nccl;
    private @Nullable Runnable whenIdle;

    /** Calls that failed on other ranks before this one had a schedule for them, by number. */
    private @Nullable Map<Long, RondoException> failedAhead;

    private int straySearches;

    /** How many it spans; 0 until that is needed. */
    private int nodes;

    /** The thread whose next schedule carries on the unfinished immediate call. */
    private @Nullable Thread handingOver;

    /**
     * Describes a communicator, given the contexts of the program's messages. Nothing is sent or mapped yet.
     *
     * @param remote on an intercommunicator, the other group, under the same id
     */
    public CommState(RankResources resources, Context local, @Nullable Context remote) {
        this.resources = resources;

        this.id = local.id();
        this.local = local.withOffset(remote == null ? 1 : 2);
        this.remote = remote == null ? null : remote.withOffset(1);
        resources.peerChecks.watch(this);
    }

    /** This node's ranks of the communicator, if there are several and they can share memory; otherwise none. */
    public int[] sharingRanks() {
        if (sharingRanks == null) {
            int[] ranks = new int[local.size()];
            int count = 0;
            boolean usable = true;
            for (int peer = 0; peer < ranks.length; peer++) {
                if (resources.p2p.processes.isLocal(local.peer(peer))) {
                    ranks[count++] = peer;
                    usable &= resources.p2p.sharesMemoryWith(local.peer(peer));
                }
            }
            sharingRanks = Arrays.copyOf(ranks, usable && count > 1 && count <= SegmentQuota.MOST_RANKS ? count : 0);
        }
        return sharingRanks;
    }

    /** The segment with small or with large slots. */
    public CollectiveSegment segment(boolean isLarge) {
        CollectiveSegment segment = isLarge ? large : small;
        if (segment == null) {
            SegmentQuota quota = isLarge ? resources.largeSegments : resources.smallSegments;
            segment = new CollectiveSegment(resources.p2p, resources.notices, quota, local, sharingRanks());
            small = isLarge ? small : segment;
            large = isLarge ? segment : large;
        }
        return segment;
    }

    /** Rises when a segment opens or NCCL turns out to be of no use. Schedules then need fewer branches. */
    public int settledQuestions() {
        return (small != null && small.isOpen() ? 1 : 0)
                + (large != null && large.isOpen() ? 1 : 0)
                + (nccl != null && nccl.obstacle() != null ? 1 : 0);
    }

    /** NCCL's side of the communicator. Nothing is sent or loaded yet. */
    public NcclCommunicator nccl() {
        if (nccl == null) {
            nccl = new NcclCommunicator(resources.nccl(), local);
        }
        return nccl;
    }

    /** False if this rank knows that the communicator cannot, given a call with a device buffer. It loads the library. */
    public boolean mayUseNccl(CollectiveArguments call) {
        return nccl().obstacle() == null && resources.nccl().load(call.gpu().driver) == null;
    }

    /** What the rules would see of a call if all ranks had device buffers and NCCL; null if this one has no such buffer. */
    public @Nullable Situation situationOnDevices(CollectiveArguments call) {
        if (nodes == 0) {
            nodes = (int) IntStream.range(0, local.size())
                    .map(peer -> resources.p2p.processes.nodeOf(local.peer(peer)))
                    .distinct()
                    .count();
        }
        boolean shared = sharingRanks().length == local.size();
        return call.onDevice
                ? new Situation(call.kind, call.bytes, local.size(), nodes, call.commutative, shared, true, true)
                : null;
    }

    /** Closes the segments and runs an action, as soon as no collective is under way. */
    public void free(Runnable action) {
        whenIdle = action;
        closeIfIdle();
    }

    /** Whether a call may begin on the immediate path. If not, a schedule must wait its turn or report a fault. */
    public boolean allowsImmediate(boolean synchronizes) {
        return !(synchronizes && straySearches > 0 && findStray(false) != null)
                && !freed
                && log.unfinished() == 0
                && segmentUsers.isEmpty()
                && failedAhead == null;
    }

    /** Whether another rank has reported that the unfinished immediate call has failed. */
    public boolean hasImmediateFailed() {
        return failedAhead != null && failedAhead.containsKey(log.unfinished());
    }

    /** Makes the next schedule that this thread starts carry the unfinished immediate call on. */
    public void handOverImmediate() {
        handingOver = Thread.currentThread();
    }

    /** All ranks start a communicator's collectives in the same order, so the number keeps their messages apart. */
    static int tagOf(long call) {
        return (int) call & (CollectiveSegment.FIRST_TAG - 1);
    }

    Ballot.Table ballots() {
        if (ballots == null) {
            ballots = new Ballot.Table(this);
        }
        return ballots;
    }

    void leaveBallots() {
        if (ballots != null) {
            ballots.leaveAll();
        }
    }

    /** Whether any rank has sent data for a run that is still voting: as a message, or in a segment of this node's ranks. */
    boolean hasDataFor(Schedule run) {
        long call = run.number();
        for (CollectiveSegment segment : Arrays.asList(small, large)) {
            if (run.usesSegment
                    && segment != null
                    && segment.isOpen()
                    && segment.flags().hasAnyFinishedAPhase(call)) {
                return true;
            }
        }
        return probe(local, PointToPoint.ANY, tagOf(call)) != null;
    }

    int worldRank() {
        return local.peer(local.rank);
    }

    /** The id under which a rank of the local group, or beyond those of the remote group, knows the communicator. */
    int idAt(int member) {
        return contextOf(member).idAt(indexOf(member)) - (contextOf(member).id() - id);
    }

    int worldRankOf(int member) {
        return contextOf(member).peer(indexOf(member));
    }

    /** The inverse of {@link #worldRankOf}. */
    int memberOf(int worldRank) {
        int member = 0;
        while (worldRankOf(member) != worldRank) {
            member++;
        }
        return member;
    }

    /** Whether Finalize may have stopped another thread's series of calls, which it does at another call on each rank. */
    boolean mayBeCutShort() {
        return log.isClosed() && !freed && !resources.progress.hasOneUser();
    }

    int members() {
        return local.size() + (remote == null ? 0 : remote.size());
    }

    /** Whether no rank can finish such a call before it has heard, at first or second hand, from all others. */
    boolean synchronizes(CollectiveKind kind, long size) {
        return kind == CollectiveKind.BARRIER
                || (remote == null
                        && size != 0
                        && (kind == CollectiveKind.ALLREDUCE
                                || kind == CollectiveKind.ALLGATHER
                                || kind == CollectiveKind.ALLTOALL));
    }

    /** Gives a schedule its number and its place in the queue. Returns whether it carries on an immediate call. */
    boolean begin(Schedule run, CollectiveKind kind, long signature, long size) {
        running.add(run);
        if (handingOver != null && handingOver == Thread.currentThread()) {
            handingOver = null;
            run.assign(log.unfinished(), log.takeUnfinished());
            segmentUsers.addFirst(run);
            return true;
        }
        long signed = log.add(signature, size, remote == null, synchronizes(kind, size));
        run.assign(log.last(), signed);
        if (run.usesSegment) {
            segmentUsers.add(run);
        }
        if (ballots != null && !run.votes) {
            ballots.leave(run.number(), false);
        }
        if (size == CallSignature.ANY_SIZE || (remote != null && kind != CollectiveKind.BARRIER)) {
            // The digest does not cover this call's sizes, so a block that nobody expects shows only as a stray
            // message.
            expectStrays(STRAY_SEARCHES);
        }
        return false;
    }

    /** Fails a run that has just begun if other ranks have failed in it, or if an earlier call left a stray message. */
    void checkForEarlierFaults(Schedule run) {
        RondoException failure = takeFailure(run.number());
        if (failure != null) {
            run.stall().failure = failure;
        }
        if (straySearches > 0 && run.synchronizes()) {
            String stray = findStray(true);
            if (stray != null) {
                run.abort(new RondoException(ErrorClass.NOT_SAME, stray));
            }
        }
    }

    boolean hasTurn(Schedule run) {
        return !run.usesSegment || (log.unfinished() == 0 && segmentUsers.peek() == run);
    }

    /** The run that a waiting one is queued behind, or else itself. */
    Schedule inFrontOf(Schedule run) {
        return run.usesSegment ? segmentUsers.element() : run;
    }

    @Nullable
    Schedule running(long call) {
        for (Schedule run : running) {
            if (run.number() == call) {
                return run;
            }
        }
        return null;
    }

    boolean hasFinished(long call) {
        return call <= log.last() && call != log.unfinished() && running(call) == null;
    }

    void end(Schedule run) {
        running.remove(run);
        if (ballots != null) {
            ballots.leave(run.number(), run.error() != null);
        }
        if (run.usesSegment) {
            segmentUsers.remove();
        }
        if (run.error() != null) {
            log.noteFailure(run.number());
            expectStrays(STRAY_SEARCHES);
            for (CollectiveSegment segment : Arrays.asList(small, large)) {
                if (segment != null && run.usesSegment) {
                    segment.abandon(run.number());
                }
            }
        }
        closeIfIdle();
    }

    /** Makes a call fail on every rank that cannot finish it by itself. */
    void failEverywhere(long call, RondoException failure) {
        failHere(call, failure);
        resources.peerChecks.announce(this, call, failure);
    }

    void failHere(long call, RondoException failure) {
        log.noteFailure(call);
        Schedule run = running(call);
        if (run != null && run.stall().failure == null) {
            run.stall().failure = failure;
        } else if (run == null && !hasFinished(call)) {
            failedAhead = failedAhead == null ? new HashMap<>() : failedAhead;
            failedAhead.putIfAbsent(call, failure);
            log.setNeedsJava(true);
        }
    }

    /** Describes a message that has arrived for a call that this rank finished without it; null if there is none. */
    @Nullable
    String findStray(boolean discard) {
        // The calls since may all have worked in shared segments. After a lull a poll takes only the first frame.
        if (straySearches == 1 && !freed && resources.progress.pollOnly(resources.p2p)) {
            resources.progress.pollOnly(resources.p2p);
        }
        String stray = findStray(local, discard);
        stray = stray == null && remote != null ? findStray(remote, discard) : stray;
        expectStrays(discard || stray == null ? Math.max(0, straySearches - 1) : straySearches);
        return stray;
    }

    /** Describes a rank's message for a call, if one has arrived that no receive has matched; otherwise null. */
    @Nullable
    String findUnmatched(int member, long call) {
        Operation probe = probe(contextOf(member), indexOf(member), tagOf(call));
        return probe == null ? null : describeStray(worldRankOf(member), probe.bytes(), call);
    }

    /** Forgets on the way the failures of calls that the immediate path finished all the same. */
    private @Nullable RondoException takeFailure(long call) {
        if (failedAhead == null) {
            return null;
        }
        RondoException failure = failedAhead.get(call);
        failedAhead.keySet().removeIf(number -> number == call || hasFinished(number));
        failedAhead = failedAhead.isEmpty() ? null : failedAhead;
        expectStrays(straySearches);
        return failure;
    }

    private void expectStrays(int searches) {
        straySearches = searches;
        log.setNeedsJava(freed || searches > 0 || failedAhead != null);
    }

    /** Drops on the way what failed calls have left behind. */
    private @Nullable String findStray(Context context, boolean discard) {
        PointToPoint p2p = resources.p2p;
        for (Operation probe; (probe = probeFinished(context)) != null; ) {
            long call = callOf(probe.tag());
            boolean excused = call <= log.lastFailed || (call == log.last() && mayBeCutShort());
            if (discard || excused) {
                p2p.receive(context, probe.source(), probe.tag(), new Payload()).release();
            }
            if (!excused) {
                return describeStray(context.peer(probe.source()), probe.bytes(), call);
            }
        }
        return null;
    }

    /** Finds a message for a finished call. An early one for a later call hides those behind it from a wildcard. */
    private @Nullable Operation probeFinished(Context context) {
        Operation first = probe(context, PointToPoint.ANY, PointToPoint.ANY);
        if (first == null || (first.tag() < CollectiveSegment.FIRST_TAG && hasFinished(callOf(first.tag())))) {
            return first;
        }
        Operation found = null;
        for (long call = log.last(); found == null && log.holds(call); call--) {
            found = hasFinished(call) ? probe(context, PointToPoint.ANY, tagOf(call)) : null;
        }
        return found;
    }

    /** The call with this tag that is nearest to the latest. */
    private long callOf(int tag) {
        int half = CollectiveSegment.FIRST_TAG / 2;
        return log.last() + tagOf(tag - log.last() + half) - half;
    }

    private @Nullable Operation probe(Context context, int source, int tag) {
        Operation probe = resources.p2p.probe(context, source, tag, false);
        probe.cancel();
        return probe.isCancelled() ? null : probe;
    }

    private String describeStray(int sender, long bytes, long call) {
        String name =
                log.holds(call) ? " (" + CallSignature.describe(log.signature(call), log.size(call), 0) + ")" : "";
        return CallLog.disagreement("in number " + call + " on this communicator" + name + ", rank " + sender + " sent "
                + bytes + " bytes where rank " + worldRank() + " expected none");
    }

    private Context contextOf(int member) {
        return member < local.size() ? local : Objects.requireNonNull(remote);
    }

    private int indexOf(int member) {
        return member < local.size() ? member : member - local.size();
    }

    private void closeIfIdle() {
        Runnable action = whenIdle;
        if (action != null && running.isEmpty() && log.unfinished() == 0) {
            whenIdle = null;
            freed = true;
            log.setNeedsJava(true);
            for (CollectiveSegment segment : Arrays.asList(small, large)) {
                if (segment != null) {
                    segment.close();
                }
            }
            if (nccl != null) {
                nccl.close();
            }
            resources.peerChecks.close(this);
            action.run();
        }
    }
}

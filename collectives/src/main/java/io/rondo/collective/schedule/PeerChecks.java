package io.rondo.collective.schedule;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.protocol.ActiveMessageId;
import io.rondo.protocol.Finalization;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.FrameHandler;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds, by active messages, what the signatures on the data cannot show. A correct program sends none of them, except
 * while a call waits for long and when it closes a communicator.
 *
 * <ul>
 *   <li>A rank whose call fails tells all others, so that none waits for it.
 *   <li>A rank that has waited for long sends its {@link CallLog} to those it waits for, who compare it with their own.
 *   <li>One that is itself blocked in another collective passes that query on. If the query comes round to where it
 *       began, the ranks are deadlocked (Chandy, Misra and Haas).
 *   <li>At the end of a communicator each rank sends its log to the next, for the calls that nothing followed.
 * </ul>
 */
public final class PeerChecks implements FrameHandler {
    // The types of frame. Each begins with its type, the communicator's id at the receiver, and the number of a call.
    private static final byte FAILED = 0;
    private static final byte QUERY = 1;
    private static final byte FINISHED = 2;
    private static final byte HELD_UP = 3;
    private static final byte CLOSING = 4;

    // Those of a Ballot, which find their communicator in the same way.
    static final byte VOTE = 5;
    static final byte REFUSAL = 6;

    private static final int MOST_HOPS = 64;

    /** Queries get rarer, down to one in this many checks, since a rank may simply be computing. */
    private static final int SLOWEST_QUERIES = 16;

    /** The starts of the names of threads that never run the program's code. */
    private static final String SERVICE_THREADS =
            "rondo-|process reaper|Reference Handler|Finalizer|Signal Dispatcher|Notification Thread|Common-Cleaner|Attach Listener|DestroyJavaVM";

    private final PointToPoint p2p;
    private final Map<Integer, CommState> comms = new HashMap<>();

    /** The frames for communicators that other ranks have finished creating before this one. */
    private final Map<Integer, List<Runnable>> early = new HashMap<>();

    /** The first disagreement on a closed communicator. */
    private @Nullable String unreported;

    PeerChecks(PointToPoint p2p) {
        this.p2p = p2p;
        p2p.register(ActiveMessageId.COLLECTIVE, this);
    }

    /** Keeps the frames for a context id until a communicator has it. */
    public void expect(int id) {
        early.put(id, new ArrayList<>());
    }

    /** Undoes {@link #expect}. */
    public void forget(int id) {
        early.remove(id);
    }

    /** Ends the logs of the communicators that were never freed. */
    public void closeAll() {
        for (CommState comm : new ArrayList<>(comms.values())) {
            if (!comm.log.isClosed()) {
                close(comm);
            }
        }
    }

    /** A disagreement that no call has reported, if there is one. All ranks must be past {@link #closeAll}. */
    public @Nullable RondoException unreported() {
        for (CommState comm : new ArrayList<>(comms.values())) {
            noteUnreported(comm.log.last() > 1 ? comm.findStray(true) : null);
        }
        return unreported == null ? null : new RondoException(ErrorClass.NOT_SAME, unreported);
    }

    @Override
    public void onFrame(int sender, Memory message) {
        byte[] bytes = new byte[(int) message.size()];
        message.getBytes(0, bytes);
        ByteBuffer frame = ByteBuffer.wrap(bytes);
        List<Runnable> kept = early.get(frame.getInt(1));
        if (kept == null) {
            handle(sender, frame);
        } else {
            kept.add(() -> handle(sender, frame));
        }
    }

    private void handle(int sender, ByteBuffer frame) {
        byte type = frame.get();
        CommState comm = comms.get(frame.getInt());
        long call = frame.getLong();
        if (type == QUERY) {
            answer(sender, comm, call, frame);
        } else if (type == VOTE) {
            Ballot.onVote(this, sender, comm, call, frame);
        } else if (type == REFUSAL) {
            Ballot.onRefusal(comm, call, frame);
        } else if (comm != null && type == CLOSING) {
            comm.neighborsLog = new CallLog(frame);
            compareClosed(comm);
        } else if (comm != null && type == FAILED) {
            ErrorClass errorClass = ErrorClass.values()[frame.getInt()];
            RondoException failure = new RondoException(
                    errorClass, StandardCharsets.UTF_8.decode(frame).toString());
            comm.failHere(call, p2p.report(failure));
        } else {
            Schedule run = comm == null ? null : comm.running(call);
            if (run != null && type == HELD_UP) {
                run.stall().absent = frame.getInt();
            } else if (run != null && run.stall().failure == null) {
                onFinished(run, sender);
            }
        }
    }

    /** What the rank has sent may still need an answer from us, so only a second such reply counts. */
    private void onFinished(Schedule run, int peer) {
        Stall stall = run.stall();
        Step step = run.currentStep();
        int rank = run.comm.worldRank();
        stall.askedAgain.flip(peer);
        if (stall.askedAgain.get(peer)) {
            query(run, peer, Origin.NONE);
        } else if (peer == stall.suspect) {
            run.giveUp(new RondoException(ErrorClass.NOT_SAME, CallLog.oldDifference(rank, peer)));
        } else if (step != null && step.isStrandedBy(peer, false)) {
            String text = "rank " + rank + " expects data from rank " + peer + " in " + run.description()
                    + ", but that rank sends it none, or has freed the communicator";
            run.giveUp(new RondoException(ErrorClass.NOT_SAME, CallLog.disagreement(text)));
        }
    }

    void watch(CommState comm) {
        if (comm.members() > 1) {
            comms.put(comm.id, comm);
        }
        List<Runnable> kept = early.remove(comm.id);
        for (int index = 0; kept != null && index < kept.size(); index++) {
            kept.get(index).run();
        }
    }

    void announce(CommState comm, long call, RondoException failure) {
        byte[] text = String.valueOf(failure.getMessage()).getBytes(StandardCharsets.UTF_8);
        for (int member = 0; member < comm.members(); member++) {
            if (member != comm.local.rank) {
                ByteBuffer frame = frame(FAILED, comm.idAt(member), call).putInt(failure.errorClass.ordinal());
                send(comm.worldRankOf(member), frame.put(text, 0, Math.min(text.length, frame.remaining())));
            }
        }
    }

    /** Asks after the ranks that a run waits for, or that the run in front of it waits for. */
    void check(Schedule waiting) {
        Schedule run = waiting.comm.inFrontOf(waiting);
        Step step = run.currentStep();
        Stall stall = run.stall();
        if (step == null) {
            return;
        }
        RondoException loss = lossIn(run.comm);
        if (loss != null && stall.failure == null) {
            run.giveUp(loss);
        }
        for (int peer : step.awaitedRanks()) {
            if (stall.failure == null && p2p.finalization.hasFinalized(peer) && step.isStrandedBy(peer, true)) {
                run.giveUp(Finalization.error(run.description() + " needs world rank " + peer + ", which has"));
            }
        }
        if (!step.equals(stall.step)) {
            stall.step = step;
            stall.checks = 0;
            stall.absent = Schedule.NOBODY;
        }
        if (Integer.bitCount(++stall.checks) == 1 || stall.checks % SLOWEST_QUERIES == 0) {
            int hops = step.needsPeersInCall() && isBlockedIn(run) ? MOST_HOPS : 0;
            for (int peer : step.awaitedRanks()) {
                // One path is enough: a deadlock holds up whoever leads into it, and its own members find it.
                query(run, peer, new Origin(originNumber(), run.comm.id, run.number(), hops));
                hops = 0;
            }
        }
    }

    private @Nullable RondoException lossIn(CommState comm) {
        RondoException loss = p2p.lossIn(comm.local, PointToPoint.ANY);
        return loss != null || comm.remote == null ? loss : p2p.lossIn(comm.remote, PointToPoint.ANY);
    }

    /** This process, as a number that tells it from the ranks of other jobs too. */
    private int originNumber() {
        return p2p.network.foreign().idOf(p2p.processes.rank).hashCode();
    }

    /** Has a rank whose digest differs find out in which call. The run waits until it is told. */
    void compareEarlierCalls(Schedule run, int peer) {
        if (run.stall().suspect == Schedule.NOBODY) {
            run.stall().suspect = peer;
            query(run, peer, Origin.NONE);
        }
    }

    /** Ends a communicator's log. The next rank waits for that of a freed one before it forgets its own. */
    void close(CommState comm) {
        CallLog log = comm.log;
        log.add(CallSignature.CLOSED, CallSignature.ANY_SIZE, false, false);
        comm.leaveBallots();
        if (comm.local.size() > 1 && (comm.freed || !log.wasComparedBefore(log.last()))) {
            int next = (comm.local.rank + 1) % comm.local.size();
            ByteBuffer frame = frame(CLOSING, comm.idAt(next), log.last());
            log.write(frame);
            send(comm.worldRankOf(next), frame);
        }
        if (comm.freed && comm.local.size() == 1) {
            comms.remove(comm.id);
        }
        compareClosed(comm);
    }

    private void compareClosed(CommState comm) {
        CallLog theirs = comm.neighborsLog;
        if (theirs != null && comm.log.isClosed()) {
            boolean cutShort = comm.mayBeCutShort() && comm.log.last() != theirs.last();
            if (!cutShort && !comm.log.hasFailedLately() && !theirs.hasFailedLately()) {
                int previous = comm.worldRankOf((comm.local.rank + comm.local.size() - 1) % comm.local.size());
                noteUnreported(comm.log.difference(
                        Math.min(comm.log.last(), theirs.last()), comm.worldRank(), theirs, previous));
            }
            if (comm.freed) {
                noteUnreported(comm.findStray(true));
                comms.remove(comm.id);
            }
        }
    }

    private void noteUnreported(@Nullable String disagreement) {
        unreported = unreported == null ? disagreement : unreported;
    }

    private void query(Schedule run, int peer, Origin origin) {
        CommState comm = run.comm;
        ByteBuffer frame =
                frame(QUERY, comm.idAt(comm.memberOf(peer)), run.number()).putInt(comm.id);
        comm.log.write(frame);
        frame.putInt(origin.rank).putInt(origin.id).putLong(origin.call).putInt(origin.hops);
        frame.put((byte) (!run.votes || comm.ballots().of(run.number()).isRefused() ? 1 : 0));
        send(peer, frame);
    }

    private void answer(int asker, @Nullable CommState comm, long call, ByteBuffer frame) {
        int askersId = frame.getInt();
        CallLog theirs = new CallLog(frame);
        Origin origin = new Origin(frame.getInt(), frame.getInt(), frame.getLong(), frame.getInt() - 1);
        boolean askerRefusesVote = frame.get() != 0;
        if (comm == null || (comm.freed && call >= comm.log.last())) {
            send(asker, frame(FINISHED, askersId, call));
        } else if (call > comm.log.last() || (call == comm.log.last() && comm.log.isClosed())) {
            followDeadlock(asker, theirs, call, origin);
        } else if (call != comm.log.lastFailed) {
            compareCall(asker, askersId, comm, call, theirs, origin);
            Schedule run = comm.running(call);
            if (askerRefusesVote && run != null && run.votes && run.stall().failure == null) {
                comm.ballots().of(call).noteRefusal();
            }
        }
    }

    /** The asker waits in a call that this rank has made too. */
    private void compareCall(int asker, int askersId, CommState comm, long call, CallLog theirs, Origin origin) {
        Schedule run = comm.running(call);
        boolean sendsNoMore = run == null ? comm.hasFinished(call) : run.isThroughWith(asker, true);
        boolean receivesNoMore = run == null ? comm.hasFinished(call) : run.isThroughWith(asker, false);
        String mistake = comm.log.holds(call) && theirs.holds(call)
                ? comm.log.difference(call, comm.worldRank(), theirs, asker)
                : null;
        if (mistake == null && receivesNoMore) {
            mistake = comm.findUnmatched(comm.memberOf(asker), call);
        }
        if (mistake != null) {
            comm.failEverywhere(call, new RondoException(ErrorClass.NOT_SAME, mistake));
            return;
        }
        if (sendsNoMore) {
            send(asker, frame(FINISHED, askersId, call));
        }
        int next = run == null ? Schedule.NOBODY : firstAwaitedBy(run);
        if (run != null && next != Schedule.NOBODY && next != asker) {
            int absent = run.stall().absent;
            send(asker, frame(HELD_UP, askersId, call).putInt(absent == Schedule.NOBODY ? next : absent));
            if (origin.hops > 0 && run.synchronizes()) {
                // In such a call the asker needs every rank that we need.
                query(run, next, origin);
            }
        }
    }

    /** The asker waits for a call that this rank has not made, and never will if it is blocked in another for good. */
    private void followDeadlock(int asker, CallLog theirs, long call, Origin origin) {
        if (origin.hops < 0 || !(p2p.progress.blockedOn() instanceof Schedule run) || !isBlockedIn(run)) {
            return;
        }
        int rank = run.comm.worldRank();
        int next = firstAwaitedBy(run);
        if (origin.rank == originNumber() && origin.id == run.comm.id && origin.call == run.number()) {
            String theirCall = theirs.holds(call)
                    ? CallSignature.describe(theirs.signature(call), theirs.size(call), 0)
                    : "a collective";
            run.giveUp(ErrorClass.NOT_SAME.error(
                    "deadlock: rank %d waits in %s, and cannot go on before rank %d, which waits for it in %s on another"
                            + " communicator; ranks must call collectives in the same order",
                    rank, run.description(), asker, theirCall));
        } else if (next != Schedule.NOBODY) {
            query(run, next, origin);
        }
    }

    private static int firstAwaitedBy(Schedule run) {
        Step step = run.currentStep();
        int[] awaited = step != null && step.needsPeersInCall() ? step.awaitedRanks() : new int[0];
        return awaited.length == 0 ? Schedule.NOBODY : awaited[0];
    }

    /** Whether the program can make no call before this run ends: it waits for it, and its other threads for each other. */
    private boolean isBlockedIn(Schedule run) {
        Thread caller = p2p.progress.blockedThread();
        return run.equals(p2p.progress.blockedOn())
                && Thread.getAllStackTraces().keySet().stream()
                        .allMatch(thread -> thread.equals(caller)
                                || thread.getState() == Thread.State.WAITING
                                || thread.getName().matches("(" + SERVICE_THREADS + ").*"));
    }

    static ByteBuffer frame(byte type, int id, long call) {
        return ByteBuffer.allocate(PointToPoint.MAX_ACTIVE_BYTES)
                .put(type)
                .putInt(id)
                .putLong(call);
    }

    @SuppressWarnings("ByteBufferBackingArray") // Each frame has an array of its own.
    void send(int worldRank, ByteBuffer frame) {
        p2p.sendActive(worldRank, ActiveMessageId.COLLECTIVE, Arrays.copyOf(frame.array(), frame.position()));
    }

    /** The blocked call that began a query, and how often that may still be passed on. */
    private record Origin(int rank, int id, long call, int hops) {
        static final Origin NONE = new Origin(0, 0, 0, 0);
    }

    /** What other ranks have said about one run. */
    static final class Stall {
        /** Ends the run as soon as it has to wait. */
        @Nullable
        RondoException failure;

        /** The rank that those it waits for are waiting for in turn. */
        int absent = Schedule.NOBODY;

        /** A rank whose earlier calls differ from ours. */
        private int suspect = Schedule.NOBODY;

        private final BitSet askedAgain = new BitSet();
        private @Nullable Step step;
        private int checks;
    }
}

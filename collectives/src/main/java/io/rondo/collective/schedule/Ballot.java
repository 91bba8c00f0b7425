package io.rondo.collective.schedule;

import io.rondo.collective.segment.CollectiveSegment.Answer;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the ranks of one call agree without shared memory, in a way that costs a call on host buffers nothing. Only ranks
 * with device buffers vote. They do so by active messages, in one or two rounds of a dissemination: in each step a rank
 * sends to the one 1, 2, 4, ... places on, and waits for the one as many places back.
 *
 * <p>A rank that does not vote in a call answers any vote for it with a refusal, and a voter passes that on to all who
 * send to it. No rank can finish a round without the vote of every other, so all get the same answer.
 *
 * <p>In a call with a root, a rank that does not vote may have returned already, and answers nothing. So a voter also takes
 * these for a refusal: that rank's data, and a query from a rank that has gone on without a vote and now waits for it.
 */
final class Ballot {
    private static final int NEVER = Integer.MAX_VALUE;

    private final CommState comm;
    private final long call;
    private final int stepsPerRound;

    /** By step, counted through both rounds. */
    private final @Nullable Vote[] heard;

    private int sent;
    private int finished;
    private long value;

    /** The first round that is known to fail, and the one that this rank has told of. */
    private int refusedRound = NEVER;

    private int toldRound = NEVER;

    private Ballot(CommState comm, long call) {
        this.comm = comm;
        this.call = call;
        this.stepsPerRound = Integer.SIZE - Integer.numberOfLeadingZeros(comm.local.size() - 1);
        this.heard = new Vote[2 * stepsPerRound];
    }

    /** The first round: whether all ranks vote, in like calls, for the same choice. */
    Answer agreeOn(Schedule run, long choice) {
        return advance(run, 0, choice);
    }

    /** The second round, which fails only if the call has failed on some rank. */
    Answer findMaximum(Schedule run, long own) {
        return advance(run, 1, own);
    }

    long value() {
        return value;
    }

    /** Whether other ranks may finish the second round, and then count on this one. */
    boolean isBinding() {
        return sent > stepsPerRound;
    }

    int[] awaited() {
        return sent == finished ? new int[0] : new int[] {comm.worldRankOf(partner(finished, -1))};
    }

    private Answer advance(Schedule run, int round, long own) {
        for (; finished < (round + 1) * stepsPerRound; finished++) {
            if (refusedRound <= round) {
                return refuse(round);
            }
            if (sent == finished) {
                value = sent == round * stepsPerRound ? own : value;
                send(run);
            }
            Vote vote = heard[finished];
            if (vote == null) {
                return round == 0 && !run.synchronizes() && comm.hasDataFor(run) ? refuse(0) : Answer.NOT_YET;
            } else if (round == 0 && !run.accepts(awaited()[0], vote.signature, vote.size, 0)) {
                return Answer.NOT_YET;
            } else if (round == 0 && vote.value != value) {
                return refuse(0);
            }
            value = Math.max(value, vote.value);
        }
        return Answer.YES;
    }

    private void send(Schedule run) {
        int member = partner(sent, 1);
        ByteBuffer frame = PeerChecks.frame(PeerChecks.VOTE, comm.idAt(member), call)
                .putInt(comm.id)
                .putInt(sent / stepsPerRound)
                .putInt(sent++)
                .putLong(run.messageSignature(true, 0))
                .putLong(run.messageSize(0))
                .putLong(value);
        comm.resources.peerChecks.send(comm.worldRankOf(member), frame);
    }

    private Answer refuse(int round) {
        refusedRound = Math.min(refusedRound, round);
        for (int step = 0; round < toldRound && step < stepsPerRound; step++) {
            int member = partner(step, -1);
            sendRefusal(comm.resources.peerChecks, comm.worldRankOf(member), comm.idAt(member), call, round);
        }
        toldRound = Math.min(toldRound, round);
        return Answer.NO;
    }

    private int partner(int step, int direction) {
        return Math.floorMod(comm.local.rank + (direction << (step % stepsPerRound)), comm.local.size());
    }

    private static void sendRefusal(PeerChecks checks, int worldRank, int id, long call, int round) {
        checks.send(worldRank, PeerChecks.frame(PeerChecks.REFUSAL, id, call).putInt(round));
    }

    /** Takes a vote, perhaps for a communicator that this rank has freed. */
    static void onVote(PeerChecks checks, int sender, @Nullable CommState comm, long call, ByteBuffer frame) {
        int sendersId = frame.getInt();
        int round = frame.getInt();
        if (comm != null && comm.ballots().isOpen(call)) {
            comm.ballots().of(call).heard[frame.getInt()] = new Vote(frame.getLong(), frame.getLong(), frame.getLong());
        } else {
            sendRefusal(checks, sender, sendersId, call, round);
        }
    }

    static void onRefusal(@Nullable CommState comm, long call, ByteBuffer frame) {
        if (comm != null && comm.ballots().isOpen(call)) {
            Ballot ballot = comm.ballots().of(call);
            ballot.refusedRound = Math.min(ballot.refusedRound, frame.getInt());
        }
    }

    /** Whether the first round is known to fail. */
    boolean isRefused() {
        return refusedRound == 0;
    }

    /** Takes a refusal of the first round that came with a query. */
    void noteRefusal() {
        refusedRound = 0;
    }

    private record Vote(long signature, long size, long value) {}

    /** The ballots of one communicator, by the number of their call. */
    static final class Table {
        private final CommState comm;
        private final Map<Long, Ballot> ballots = new HashMap<>();

        Table(CommState comm) {
            this.comm = comm;
        }

        Ballot of(long call) {
            return ballots.computeIfAbsent(call, absent -> new Ballot(comm, call));
        }

        /** Says that this rank will vote no more in a call. */
        void leave(long call, boolean failed) {
            Ballot ballot = ballots.remove(call);
            if (ballot == null) {
                return;
            }
            if (ballot.sent == 0) {
                ballot.refuse(0);
            } else if (failed && !ballot.isBinding()) {
                // Some ranks may finish the first round, so it must not be refused. The others hear of the failure.
                ballot.refuse(1);
                ballots.put(call, ballot);
            }
        }

        /** Says that this rank will make no more calls. */
        void leaveAll() {
            for (long call : ballots.keySet().toArray(Long[]::new)) {
                if (call >= comm.log.last()) {
                    leave(call, false);
                }
            }
        }

        /** Whether this rank votes in a call, or may yet. */
        private boolean isOpen(long call) {
            if (call > comm.log.last()) {
                return !comm.log.isClosed();
            }
            Schedule run = comm.running(call);
            return ballots.containsKey(call) || (run != null && run.votes);
        }
    }
}

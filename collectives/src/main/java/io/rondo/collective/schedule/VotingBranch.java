package io.rondo.collective.schedule;

import io.rondo.collective.segment.CollectiveSegment.Answer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A branch whose answer all ranks of the communicator find by a {@link Ballot}. Unless overridden, it asks whether all
 * have device buffers and have chosen the same algorithm for them.
 */
public class VotingBranch extends Branch {
    private final int choice;

    /** That of the run, once its buffers are ready. */
    private @Nullable Ballot ballot;

    protected VotingBranch(String algorithm) {
        this.choice = algorithm.hashCode();
    }

    @Override
    protected Answer ask(Schedule run) {
        Answer answer = allAreReady(run, true);
        // A rank that is still in the first round would take this call's first message for a refusal.
        return ended(answer == Answer.YES && !run.synchronizes() ? findMaximum(run, 0) : answer);
    }

    /** The ballot's first round. This rank votes once no earlier work on its GPU uses the buffers, if it is to wait. */
    protected final Answer allAreReady(Schedule run, boolean waitForBuffers) {
        if (ballot == null && (!waitForBuffers || run.buffersAreReady())) {
            ballot = run.comm.ballots().of(run.number());
        }
        return ballot == null ? Answer.NOT_YET : ballot.agreeOn(run, choice);
    }

    /** The second round, after a yes in the first. It finds the {@link #maximum} of all ranks' values. */
    protected final Answer findMaximum(Schedule run, long own) {
        return Objects.requireNonNull(ballot).findMaximum(run, own);
    }

    protected final long maximum() {
        return Objects.requireNonNull(ballot).value();
    }

    /** Makes the step ready for another run, if the answer ends it. */
    protected final Answer ended(Answer answer) {
        if (answer != Answer.NOT_YET) {
            stop();
        }
        return answer;
    }

    /** Whether the first round has ended and the second has not begun. */
    protected final boolean isBetweenRounds() {
        return ballot != null && ballot.awaited().length == 0;
    }

    @Override
    protected final boolean canStop() {
        return ballot == null || !ballot.isBinding();
    }

    @Override
    protected boolean stop() {
        ballot = null;
        return true;
    }

    @Override
    protected final int[] awaitedRanks() {
        return ballot == null ? new int[0] : ballot.awaited();
    }

    @Override
    protected String awaited() {
        return ballot == null ? "earlier work on the stream of a buffer" : super.awaited();
    }

    /** A rank with host buffers never votes, and may well have finished the call. */
    @Override
    final boolean isStrandedBy(int worldRank, boolean receivesNoMore) {
        return false;
    }
}

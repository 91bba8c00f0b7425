package io.rondo.file;

import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The wait in {@code close} until all ranks have called it. A rank may have come there through try-with-resources, with an
 * exception that nobody has seen yet, while another waits for it elsewhere. So after a while it asks the ranks that have been
 * waiting for it whether they are stuck, and one that is lets it leave. Ranks that are merely slow are waited for, since
 * programs count on all writes being over when {@code close} returns.
 */
final class CloseWait extends Operation {
    private final PointToPoint p2p;
    private final Context context;

    // While this rank closes: the collective in which the ranks meet, and who has yet to answer.
    private @Nullable Operation meeting;
    private final BitSet asked = new BitSet();
    private int leftFor = -1;

    // Before that: the world ranks that have asked, and those that held this one up when they last did.
    private final BitSet closing = new BitSet();
    private final BitSet suspects = new BitSet();
    private boolean dismissedAny;

    CloseWait(PointToPoint p2p, Context context) {
        this.p2p = p2p;
        this.context = context;
    }

    /** Waits for a collective that has been started. The action runs when that ends, even if this rank has left by then. */
    Operation begin(Operation started, Runnable whenMet) {
        meeting = started;
        Listener onEnd = index -> {
            whenMet.run();
            if (started.error() != null) {
                fail(started.error());
            }
            started.release();
            complete();
        };
        if (started.isDone()) {
            onEnd.onDone(0);
        } else {
            started.reportTo(onEnd, 0);
        }
        return this;
    }

    /** The rank that was stuck, if this one has left for its sake; otherwise negative. */
    int leftFor() {
        return leftFor;
    }

    /** Whether this rank has let another leave. */
    boolean dismissedAny() {
        return dismissedAny;
    }

    /**
     * Answers a rank that waits in close. The question comes behind all else that it has sent, but may have crossed a send
     * of ours that it will receive. So only the second time in a row counts.
     *
     * @param inFileCall whether this rank is in a collective call on the file, which will meet the asker's
     */
    void onQuestion(int asker, boolean inFileCall) {
        closing.set(context.peer(asker));
        Operation blocked = p2p.progress.blockedOn();
        boolean heldUp = !inFileCall && p2p.progress.hasOneUser() && blocked != null && blocked.isHeldUpBy(closing);
        boolean stuck = heldUp && suspects.get(asker);
        suspects.set(asker, heldUp);
        dismissedAny |= stuck;
        new FileMessage(FileMessage.Kind.ANSWER, context.rank, stuck ? 1 : 0).send(p2p, context, asker);
    }

    void onAnswer(int rank, boolean stuck) {
        asked.clear(rank);
        if (stuck && !isDone()) {
            leftFor = rank;
            complete();
        }
    }

    @Override
    public void checkPeers() {
        meeting().checkPeers();
        for (int rank = 0; rank < context.size(); rank++) {
            if (!asked.get(rank) && p2p.finalization.isWatchedBy(context.peer(rank))) {
                asked.set(rank);
                new FileMessage(FileMessage.Kind.QUESTION, context.rank, 0).send(p2p, context, rank);
            }
        }
    }

    @Override
    public @Nullable RondoException deadEnd() {
        return meeting().deadEnd();
    }

    @Override
    public void giveUp(RondoException cause) {
        meeting().giveUp(cause);
    }

    @Override
    public String describe() {
        return "the other ranks to close the file (an exception that has left a try block shows only after that): "
                + meeting().describe();
    }

    private Operation meeting() {
        return Objects.requireNonNull(meeting);
    }
}

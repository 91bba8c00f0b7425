package io.rondo.protocol;

import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The wait until all ranks close a file or a window. A rank may have come there through try-with-resources, with an
 * exception that nobody has seen yet, while another waits for it elsewhere. So after a while it asks the ranks that have been
 * waiting for it whether they are stuck, and one that is lets it leave. Ranks that are merely slow are waited for, since
 * programs count on all writes being over when {@code close} returns.
 */
public final class CloseWait extends Operation {
    private final PointToPoint p2p;
    private final Context context;
    private final Sender sender;

    // While this rank closes: the collective in which the ranks meet, and who has yet to answer.
    private @Nullable Operation meeting;
    private final BitSet asked = new BitSet();
    private int leftFor = -1;

    // Before that: the world ranks that have asked, and those that held this one up when they last did.
    private final BitSet closing = new BitSet();
    private final BitSet suspects = new BitSet();
    private boolean dismissedAny;

    /** What the ranks tell each other, by the active messages of what they close. */
    public enum Message {
        QUESTION,
        STUCK,
        NOT_STUCK
    }

    /** Takes a message to the {@link #onMessage} of a rank, or drops it if that has finished closing. */
    public interface Sender {
        void send(int rank, Message message);
    }

    public CloseWait(PointToPoint p2p, Context context, Sender sender) {
        this.p2p = p2p;
        this.context = context;
        this.sender = sender;
    }

    /** Waits for a collective that has been started. The action runs when that ends, even if this rank has left by then. */
    public Operation begin(Operation started, Runnable whenMet) {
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
    public int leftFor() {
        return leftFor;
    }

    /** Whether this rank has let another leave. */
    public boolean dismissedAny() {
        return dismissedAny;
    }

    /** Takes a message. {@code willMeet} says that this rank is in a collective call that will meet the sender's close. */
    public void onMessage(int rank, Message message, boolean willMeet) {
        if (message == Message.QUESTION) {
            answer(rank, willMeet);
            return;
        }
        asked.clear(rank);
        if (message == Message.STUCK && meeting != null && !isDone()) {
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
                sender.send(rank, Message.QUESTION);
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
        return "the other ranks to close it (an exception that has left a try block shows only after that): "
                + meeting().describe();
    }

    /**
     * The question comes behind all else that the asker has sent, but may have crossed a send of ours that it will receive. So
     * only the second time in a row counts.
     */
    private void answer(int asker, boolean willMeet) {
        closing.set(context.peer(asker));
        Operation blocked = p2p.progress.blockedOn();
        boolean heldUp = !willMeet && p2p.progress.hasOneUser() && blocked != null && blocked.isHeldUpBy(closing);
        boolean stuck = heldUp && suspects.get(asker);
        suspects.set(asker, heldUp);
        dismissedAny |= stuck;
        sender.send(asker, stuck ? Message.STUCK : Message.NOT_STUCK);
    }

    private Operation meeting() {
        return Objects.requireNonNull(meeting);
    }
}

package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.selection.Route;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that could not leave in one frame at once. {@link Frames} shows the conversations that it can have. */
final class SendRequest extends Operation {
    /** Messages that are read ahead stay eager even if the peer pauses us, so there must not be many. */
    private static final int MOST_READ_AHEAD = 64;

    final Payload payload = new Payload();

    private final Sender sender;
    private @Nullable Fragments fragments;
    private @Nullable Offer offer;
    private @Nullable Peer peer;
    private @Nullable Route route;
    private int context;
    private int source;
    private int target;
    private int tag;
    private boolean synchronous;
    private State state = State.QUEUED;
    private @Nullable Runnable whenOver;

    private enum State {
        /** In the outbox, with no protocol yet. */
        QUEUED,
        /** Leaving in frames, without waiting for a receive. */
        EAGER,
        /** In the hands of its {@link Offer}. */
        OFFERED,
        /** Cancelled while queued. The outbox drops it when its turn comes, so it must not be reused. */
        WITHDRAWN
    }

    SendRequest(Sender sender) {
        this.sender = sender;
    }

    SendRequest start(Peer to, Route by, Context in, int targetRank, int messageTag, Payload data, boolean awaitMatch) {
        restart();
        payload.set(data);
        peer = to;
        route = by;
        context = in.idAt(targetRank);
        source = in.rank();
        target = targetRank;
        tag = messageTag;
        synchronous = awaitMatch;
        state = State.QUEUED;
        if (isWorthReadingAhead()) {
            beginEager();
        }
        to.outbox.add(this);
        return this;
    }

    /**
     * Writes what it can of the frames that announce this message, and returns whether the next message may follow. The
     * protocol is chosen only now, since the peer may have paused us while this one was queued.
     */
    boolean emit() {
        if (state == State.WITHDRAWN) {
            return true;
        }
        if (state == State.QUEUED) {
            if (synchronous || !Sender.isEager(peer(), route(), payload)) {
                state = State.OFFERED;
                offer().prepare();
            } else if (Sender.isShort(peer(), route(), payload)) {
                boolean sent = sender.sendShort(peer(), context, source, tag, payload);
                if (sent) {
                    complete();
                }
                return sent;
            } else {
                beginEager();
            }
        }
        if (state == State.OFFERED) {
            return offer().emit();
        }
        boolean sent = Objects.requireNonNull(fragments).emit();
        if (sent) {
            peer().counters.sentEagerly(payload.bytes());
            complete();
        }
        return sent;
    }

    /** Its offer is over. */
    void end() {
        complete();
    }

    /** Gives the send up, and has an action run as soon as its buffer is no longer needed. */
    void releaseThen(Runnable action) {
        whenOver = action;
        release();
    }

    void writeEnvelope(Memory frame, int type) {
        Frames.putHeader(frame, type, context, Frames.pair(source, tag));
        frame.putLong(Frames.SIZE, payload.bytes());
    }

    Peer peer() {
        return Objects.requireNonNull(peer);
    }

    Route route() {
        return Objects.requireNonNull(route);
    }

    boolean isSynchronous() {
        return synchronous;
    }

    Offer offer() {
        if (offer == null) {
            offer = new Offer(sender, this);
        }
        return offer;
    }

    /** Only a split whose two halves both end as pipelines needs a second one. */
    Fragments idleFragments() {
        if (fragments == null || fragments.isBusy()) {
            fragments = new Fragments(sender, this);
        }
        return fragments;
    }

    @Override
    public void cancel() {
        if (isDone()) {
            return;
        }
        if (state == State.QUEUED) {
            state = State.WITHDRAWN;
            complete();
        } else if (state == State.OFFERED) {
            offer().retract();
        }
    }

    @Override
    public boolean isCancelled() {
        return state == State.WITHDRAWN || (state == State.OFFERED && offer().isRetracted());
    }

    @Override
    public String describe() {
        String waitsFor = "which is not taking messages";
        if (state == State.OFFERED && offer().hasLeft()) {
            waitsFor = offer().isMatched() ? "which is receiving it" : "which has posted no matching receive";
        }
        return "a " + (synchronous ? "synchronous " : "") + "send of " + payload.bytes() + " bytes with tag " + tag
                + " to " + Words.rank(target, peer().rank) + ", " + waitsFor;
    }

    @Override
    protected void recycle() {
        payload.clear();
        Runnable action = whenOver;
        whenOver = null;
        if (state != State.WITHDRAWN) {
            sender.pool.give(this);
        }
        if (action != null) {
            action.run();
        }
    }

    /** Eager messages from a device that each waited for their turn would each cost a launch, one after the other. */
    private boolean isWorthReadingAhead() {
        return payload.memory().onDevice()
                && payload.bytes() > 0
                && !synchronous
                && Sender.isEager(peer(), route(), payload)
                && peer().outbox.queued() < MOST_READ_AHEAD;
    }

    private void beginEager() {
        state = State.EAGER;
        idleFragments().start(Fragments.EAGER, 0, payload.bytes());
    }
}

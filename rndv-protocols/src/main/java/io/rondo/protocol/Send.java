package io.rondo.protocol;

import io.rondo.config.Origin;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.selection.PeerClass;
import io.rondo.selection.Protocol;
import io.rondo.selection.Route;
import io.rondo.transport.Completion;
import io.rondo.transport.DirectPath;
import io.rondo.transport.Exposure;
import io.rondo.transport.TransportKind;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that could not leave in one frame at once. {@link Frames} shows the conversations that it can have. */
final class Send extends Operation {
    /** An offer up to this size may be buffered after all, unless a setting or flow control caused it. */
    private static final long BUFFERABLE_BYTES = 256 << 10;

    /** Such messages stay eager even if the peer pauses us, so there must not be many. */
    private static final int MOST_READ_AHEAD = 64;

    final Payload payload = new Payload();

    private final Sender sender;
    private @Nullable Fragments fragments;
    private @Nullable Peer peer;
    private @Nullable Route route;
    private int context;
    private int source;
    private int target;
    private int tag;
    private boolean synchronous;
    private State state = State.QUEUED;
    private @Nullable Runnable whenOver;

    // For a rendezvous.
    private final Key ours = new Key();
    private final Memory exposed = new Memory();
    private final Completion settleOne = this::settle;
    private @Nullable Put put;
    private int id;
    private @Nullable Exposure exposure;
    private int unsettled;
    private Protocol protocol = Protocol.EAGER;
    private TransportKind transport = TransportKind.SELF;

    private enum State {
        /** In the outbox, with no protocol yet. */
        QUEUED,
        /** Leaving in frames, without waiting for a receive. */
        EAGER,
        /** Its buffer is exposed, but the link has had no room for the offer. */
        OFFERING,
        /** Cancelled while offering. Only the peer can answer the key, so the offer must leave all the same. */
        OFFERING_IN_VAIN,
        OFFERED,
        /** Cancelled, unless the peer matches the offer before it hears of that. */
        RETRACTING,
        MATCHED,
        /** Cancelled while queued. The outbox drops it when its turn comes, so it must not be reused. */
        WITHDRAWN,
        RETRACTED
    }

    Send(Sender sender) {
        this.sender = sender;
    }

    Send start(Peer to, Route by, Context in, int targetRank, int messageTag, Payload data, boolean awaitMatch) {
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
        protocol = Protocol.EAGER;
        transport = to.peerClass.transport();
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
                state = State.OFFERING;
                expose();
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
        if (state == State.OFFERING || state == State.OFFERING_IN_VAIN) {
            return offer();
        }
        boolean sent = Objects.requireNonNull(fragments).emit();
        if (sent) {
            finish();
        }
        return sent;
    }

    /** The receiver wants a range: put through its key if there is one that we can use, and else in frames. */
    void onAsk(Peer from, int receiveId, Memory frame) {
        long position = frame.getLong(Frames.ASK_POSITION);
        long bytes = frame.getLong(Frames.SIZE);
        requireAnswerFrom(from);
        Frames.require(position >= 0 && bytes > 0 && bytes <= payload.bytes() - position, "it asks for too much");
        state = State.MATCHED;
        unsettled++;
        if (Key.isIn(frame) && idlePut().start(frame, receiveId, position, bytes)) {
            return;
        }
        protocol = Protocol.PIPELINE;
        from.outbox.add(idleFragments().start(receiveId, position, bytes));
    }

    void onPut(TransportKind path) {
        protocol = protocol == Protocol.GET ? Protocol.SPLIT : Protocol.PUT;
        transport = path;
        settle();
    }

    void onRelease(Peer from, int outcome) {
        requireAnswerFrom(from);
        sender.offers.remove(id);
        state = outcome == Frames.RETRACTED ? State.RETRACTED : State.MATCHED;
        boolean used = outcome == Frames.KEY_USED;
        if (used && ours.isPresent()) {
            protocol = protocol == Protocol.PUT ? Protocol.SPLIT : Protocol.GET;
            transport = ours.path();
        } else if (protocol == Protocol.EAGER) {
            protocol = Protocol.PIPELINE;
        }
        if (exposure != null) {
            exposure.close(used, settleOne);
        } else {
            settle();
        }
    }

    /** One of the things that a rendezvous waits for has happened: the release, or the end of a range. */
    void settle() {
        if (--unsettled == 0) {
            finish();
        }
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

    @Override
    public void cancel() {
        if (isDone()) {
            return;
        }
        if (state == State.QUEUED) {
            state = State.WITHDRAWN;
            complete();
        } else if (state == State.OFFERING) {
            state = State.OFFERING_IN_VAIN;
        } else if (state == State.OFFERED) {
            state = State.RETRACTING;
            peer().outbox.signal(Frames.RETRACT, id, 0);
        }
    }

    @Override
    public boolean isCancelled() {
        return state == State.WITHDRAWN || state == State.RETRACTED;
    }

    @Override
    public String describe() {
        String waitsFor = switch (state) {
            case OFFERED, RETRACTING -> "which has posted no matching receive";
            case MATCHED -> "which is receiving it";
            default -> "which is not taking messages";
        };
        return "a " + (synchronous ? "synchronous " : "") + "send of " + payload.bytes() + " bytes with tag " + tag
                + " to " + Words.rank(target, peer().rank) + ", " + waitsFor;
    }

    @Override
    protected void recycle() {
        payload.clear();
        exposure = null;
        ours.clear();
        exposed.clear();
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

    /** Exposes the buffer if the receiver will probably want to get it. */
    private void expose() {
        long bytes = payload.bytes();
        Protocol expected = route().schemes().at(bytes);
        boolean wanted = expected == Protocol.GET
                || expected == Protocol.SPLIT
                || (expected == Protocol.PUT && payload.memory().onDevice());
        DirectPath path = wanted && bytes > 0 && payload.isContiguous() ? peer().pathToExpose(payload.memory()) : null;
        if (path != null) {
            exposure = path.expose(payload.view(0, bytes, exposed), false);
            if (exposure != null) {
                ours.set(path.kind(), exposure.key());
            }
        }
    }

    private boolean offer() {
        Memory frame = peer().link.claim(ours.frameBytes());
        if (frame == null) {
            return false;
        }
        id = sender.offers.add(this);
        unsettled = 1;
        boolean inVain = state == State.OFFERING_IN_VAIN;
        state = State.OFFERED;
        writeEnvelope(frame, Frames.OFFER);
        frame.putInt(Frames.OFFER_ID, id);
        int flags = Frames.flagOf(payload.memory().kind()) | (isBufferable() ? Frames.BUFFERABLE : 0);
        frame.putInt(Frames.OFFER_FLAGS, flags);
        ours.write(frame);
        peer().link.publish();
        sender.framesSent++;
        if (inVain) {
            cancel();
        }
        return true;
    }

    /**
     * Programs count on small messages, and those to self, not waiting for their receives. Where we chose a rendezvous
     * only because it is faster, the receiver may therefore buffer the message when it has nothing better to do.
     */
    private boolean isBufferable() {
        boolean ownChoice = route().thresholdOrigin().source() == Origin.Source.DEFAULT && !peer().pausedUs;
        return !synchronous
                && (peer().peerClass == PeerClass.SELF || (ownChoice && payload.bytes() < BUFFERABLE_BYTES));
    }

    private Put idlePut() {
        if (put == null) {
            put = new Put(this);
        }
        return put;
    }

    /** Only a split whose two halves both end as pipelines needs a second one. */
    private Fragments idleFragments() {
        if (fragments == null || fragments.isBusy()) {
            fragments = new Fragments(sender, this);
        }
        return fragments;
    }

    @SuppressWarnings("ReferenceEquality")
    private void requireAnswerFrom(Peer from) {
        Frames.require(from == peer, "it answers an offer to another rank");
    }

    private void finish() {
        if (state != State.RETRACTED) {
            peer().counters.sent(transport, protocol, payload.bytes());
        }
        complete();
    }
}

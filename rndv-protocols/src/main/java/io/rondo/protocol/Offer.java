package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.selection.PeerClass;
import io.rondo.selection.Protocol;
import io.rondo.transport.Endpoint;
import io.rondo.transport.Registration;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import org.jspecify.annotations.Nullable;

/** The sender's side of a rendezvous: announces a {@link SendRequest}, and serves what the receiver's {@link Rendezvous} asks. */
final class Offer {
    /** An offer up to this size may be buffered after all, unless a setting or flow control caused it. */
    private static final long BUFFERABLE_BYTES = 256 << 10;

    final SendRequest send;

    private final Sender sender;
    private final Payload payload;
    private final Key key = new Key();
    private final Memory exposed = new Memory();
    private final Completion settleOne = this::settle;
    private @Nullable Registration exposure;
    private @Nullable Put put;
    private State state = State.UNSENT;
    private int id;

    /** The release that ends every offer, and the ranges that were asked for and have not left. */
    private int unsettled;

    // How the bytes went, as far as is known.
    private Protocol protocol = Protocol.PIPELINE;
    private TransportKind transport = TransportKind.SELF;

    private enum State {
        /** The link has had no room for it yet. */
        UNSENT,
        /** Cancelled while unsent. Only the peer can answer the key, so the offer must leave all the same. */
        UNSENT_IN_VAIN,
        OPEN,
        /** Cancelled, unless the peer matches the offer before it hears of that. */
        RETRACTING,
        MATCHED,
        RETRACTED
    }

    Offer(Sender sender, SendRequest send) {
        this.sender = sender;
        this.send = send;
        this.payload = send.payload;
    }

    /** Starts over, and exposes the buffer if the receiver will probably want to get it. */
    void prepare() {
        state = State.UNSENT;
        protocol = Protocol.PIPELINE;
        transport = send.peer().peerClass.transport();
        long bytes = payload.bytes();
        Protocol expected = send.route().schemes().at(bytes);
        boolean wanted = expected == Protocol.GET
                || expected == Protocol.SPLIT
                || (expected == Protocol.PUT && payload.memory().onDevice());
        ZeroCopyPath path =
                wanted && bytes > 0 && payload.isContiguous() ? send.peer().pathToExpose(payload.memory()) : null;
        if (path != null) {
            exposure = path.expose(payload.view(0, bytes, exposed), false);
            if (exposure != null) {
                key.set(path.kind(), exposure.key());
            }
        }
    }

    /** Sends the OFFER frame, and returns false if the link has no room. */
    boolean emit() {
        Endpoint link = send.peer().link;
        Memory frame = link.claim(key.frameBytes());
        if (frame == null) {
            return false;
        }
        id = sender.offers.add(this);
        unsettled = 1;
        boolean inVain = state == State.UNSENT_IN_VAIN;
        state = State.OPEN;
        send.writeEnvelope(frame, Frames.OFFER);
        frame.putInt(Frames.OFFER_ID, id);
        int flags = Frames.flagOf(payload.memory().kind()) | (isBufferable() ? Frames.BUFFERABLE : 0);
        frame.putInt(Frames.OFFER_FLAGS, flags);
        key.write(frame);
        link.publish();
        sender.framesSent++;
        if (inVain) {
            retract();
        }
        return true;
    }

    /** The receiver wants a range: put through its key if there is one that we can use, and else in frames. */
    void onAsk(Peer from, int receiveId, Memory frame) {
        long position = frame.getLong(Frames.ASK_POSITION);
        long bytes = frame.getLong(Frames.SIZE);
        requireAnswerFrom(from);
        Frames.require(position >= 0 && bytes > 0 && bytes <= payload.bytes() - position, "it asks for too much");
        state = State.MATCHED;
        unsettled++;
        if (!Key.isIn(frame) || !put().start(frame, receiveId, position, bytes)) {
            protocol = Protocol.PIPELINE;
            from.outbox.add(send.idleFragments().start(receiveId, position, bytes));
        }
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
        if (used && key.isPresent()) {
            protocol = protocol == Protocol.PUT ? Protocol.SPLIT : Protocol.GET;
            transport = key.path();
        }
        if (exposure != null) {
            exposure.close(used, settleOne);
        } else {
            settle();
        }
    }

    /** The release has come, or a range has left. After the last of these the send ends, and may be reused at once. */
    void settle() {
        if (--unsettled == 0) {
            if (state != State.RETRACTED) {
                send.peer().counters.sent(transport, protocol, payload.bytes());
            }
            exposure = null;
            key.clear();
            exposed.clear();
            send.end();
        }
    }

    void retract() {
        if (state == State.UNSENT) {
            state = State.UNSENT_IN_VAIN;
        } else if (state == State.OPEN) {
            state = State.RETRACTING;
            send.peer().outbox.signal(Frames.RETRACT, id, 0);
        }
    }

    boolean isRetracted() {
        return state == State.RETRACTED;
    }

    boolean hasLeft() {
        return state != State.UNSENT && state != State.UNSENT_IN_VAIN;
    }

    boolean isMatched() {
        return state == State.MATCHED;
    }

    /**
     * Programs count on small messages, and those to self, not waiting for their receives. Where we chose a rendezvous
     * only because it is faster, the receiver may therefore buffer the message when it has nothing better to do.
     */
    private boolean isBufferable() {
        boolean ownChoice = send.route().hasDefaultThreshold() && !send.peer().pausedUs;
        return !send.isSynchronous()
                && (send.peer().peerClass == PeerClass.SELF || (ownChoice && payload.bytes() < BUFFERABLE_BYTES));
    }

    private Put put() {
        if (put == null) {
            put = new Put(this);
        }
        return put;
    }

    @SuppressWarnings("ReferenceEquality")
    private void requireAnswerFrom(Peer from) {
        Frames.require(from == send.peer(), "it answers an offer to another rank");
    }
}

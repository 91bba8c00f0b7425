package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.match.PostedQueue;
import io.rondo.match.UnexpectedQueue;
import io.rondo.match.Wildcards;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.selection.Protocol;
import io.rondo.transport.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The receiving half of a rank: brings messages together with receives and probes, whatever their transport. */
final class MatchingEngine {
    /** Some tens of microseconds: about as long as the second copy of a buffered message takes. */
    private static final int IDLE_POLLS_BEFORE_BUFFERING = 1000;

    final PostedQueue<ReceiveRequest> posted = new PostedQueue<>();
    final UnexpectedQueue<IncomingMessage> unexpected = new UnexpectedQueue<>();
    final List<ProbeRequest> probes = new ArrayList<>();
    final Pool<ReceiveRequest> receives = new Pool<>();

    // The unexpected RTSs again, under their sender's world rank and its id for them, by which a CANCEL names one.
    final UnexpectedQueue<IncomingMessage> bufferableRts = new UnexpectedQueue<>();
    private final UnexpectedQueue<IncomingMessage> otherRts = new UnexpectedQueue<>();

    private final PointToPoint p2p;
    private final FlowControl flowControl;
    private final Pool<IncomingMessage> messages = new Pool<>();
    private final List<IncomingMessage> fetching = new ArrayList<>();
    private int idlePolls;

    MatchingEngine(PointToPoint p2p, FlowControl flowControl) {
        this.p2p = p2p;
        this.flowControl = flowControl;
    }

    ReceiveRequest post(Context context, int source, int tag, Payload into) {
        return post(newReceive(context, source, tag, into));
    }

    ReceiveRequest post(ReceiveRequest receive) {
        int context = receive.context.id();
        int source = receive.source();
        int tag = receive.tag();
        IncomingMessage message = findUnexpected(context, source, tag, SendOutcome.MATCHED);
        if (message == null) {
            posted.add(receive.entry, context, source, tag);
        } else {
            removeUnexpected(message);
            deliver(message, receive);
        }
        return receive;
    }

    ProbeRequest probe(Context context, int source, int tag, boolean claims) {
        ProbeRequest probe = new ProbeRequest(p2p, context, source, tag, claims);
        IncomingMessage message = findUnexpected(context.id(), source, tag, claims ? SendOutcome.KEY_REVOKED : null);
        if (message == null) {
            probes.add(probe);
            return probe;
        }
        if (claims) {
            removeUnexpected(message);
        }
        probe.completeWith(message);
        return probe;
    }

    /** A frame with an envelope has come, in a header of so many words. */
    void onEnvelope(Peer peer, long[] header, int words, Memory frame) {
        IncomingMessage pooled = messages.pollLast();
        IncomingMessage message = (pooled != null ? pooled : new IncomingMessage()).read(peer, header, words, frame);
        boolean eager = !message.isRts;
        ReceiveRequest receive = posted.find(message.context, message.source, message.tag);
        if (!eager && isCancelled(message, receive != null ? SendOutcome.MATCHED : null)) {
            drop(message);
            return;
        }
        if (receive != null) {
            posted.remove(receive.entry);
            message.receive = receive;
            receive.match(message);
        } else {
            message.data = eager ? flowControl.take(peer, message.size) : null;
            addUnexpected(message);
        }
        if (eager) {
            peer.count(false, message.tag, peer.peerClass.transport(), Protocol.EAGER, message.size);
            append(message, frame, (long) words * Long.BYTES);
        } else if (receive != null) {
            recycle(message);
        }
    }

    void onEagerMore(Peer peer, Memory frame) {
        if (peer.arriving == null) {
            throw ErrorClass.INTERN.error("the rest of a message that was never begun");
        }
        append(peer.arriving, frame, Endpoint.HEADER_BYTES);
    }

    /** Forgets an RTS that its sender has cancelled, unless a search has done so already. */
    void onCancel(Peer peer, int sendId) {
        Frames.require(sendId >= 0, "an impossible id");
        IncomingMessage message = bufferableRts.find(0, peer.rank, sendId);
        message = message != null ? message : otherRts.find(0, peer.rank, sendId);
        if (message != null && isCancelled(message, null)) {
            removeUnexpected(message);
            drop(message);
        }
    }

    /**
     * Fetches unexpected rendezvous messages whose senders may count on not having to wait, as if they had been eager. That
     * costs a second copy, so it happens only when the rank has nothing better to do.
     *
     * @param busy whether the rest of this poll found work
     * @return whether this did
     */
    boolean pollBuffering(boolean busy) {
        if (!fetching.isEmpty()) {
            return finishBuffering();
        }
        idlePolls = busy || bufferableRts.size() == 0 ? 0 : idlePolls % IDLE_POLLS_BEFORE_BUFFERING + 1;
        return idlePolls == IDLE_POLLS_BEFORE_BUFFERING && startBuffering();
    }

    /** Starts to fetch all that there is room for, and returns whether there were any. */
    boolean startBuffering() {
        if (bufferableRts.size() == 0) {
            return false; // Every sleep comes by here, and must not allocate a list.
        }
        int before = fetching.size();
        for (IncomingMessage message : bufferableRts.list()) {
            if (flowControl.hasRoomFor(message.size) && !isCancelled(message, SendOutcome.MATCHED)) {
                bufferableRts.remove(message.rtsEntry);
                Memory block = flowControl.take(message.peer, message.size);
                ReceiveRequest fetch =
                        newReceive(p2p.contexts.finalization, Wildcards.ANY, message.tag, Payload.of(block));
                message.data = block;
                message.fetch = fetch;
                fetching.add(message);
                fetch.match(message);
                message.isRts = false;
            }
        }
        return fetching.size() > before;
    }

    /** Forgets the RTSs of a peer that no receive can match any more, and if {@code all} its other messages too. */
    void dropUnexpected(Peer peer, boolean all) {
        for (IncomingMessage message : unexpected.list()) {
            if (message.peer.rank != peer.rank) {
                continue;
            }
            if (message.isRts) {
                removeUnexpected(message);
                drop(message);
            } else if (all && message.fetch == null && message.data != null) {
                removeUnexpected(message);
                flowControl.give(message.data);
            }
        }
    }

    boolean isBuffering() {
        return !fetching.isEmpty();
    }

    ReceiveRequest newReceive(Context context, int source, int tag, Payload into) {
        p2p.immediate.usesDevices |= into.memory.onDevice();
        ReceiveRequest pooled = receives.pollLast();
        return (pooled != null ? pooled : new ReceiveRequest(p2p)).start(context, source, tag, into);
    }

    /** Turns the messages that have been fetched into ordinary unexpected ones, and returns whether there were any. */
    private boolean finishBuffering() {
        int before = fetching.size();
        for (int i = before - 1; i >= 0; i--) {
            IncomingMessage message = fetching.get(i);
            ReceiveRequest fetch = Objects.requireNonNull(message.fetch);
            if (fetch.isDone()) {
                message.arrived = fetch.error() == null ? message.size : 0;
                fetch.release();
                fetching.remove(i);
                message.fetch = null;
                if (message.receive != null) {
                    deliver(message, message.receive);
                }
            }
        }
        return fetching.size() < before;
    }

    /** Gives a message that is no longer unexpected to its receive. */
    void deliver(IncomingMessage message, ReceiveRequest receive) {
        message.receive = receive;
        if (message.fetch != null) {
            return;
        }
        if (message.peer.loss != null && (message.isRts || message.arrived < message.size)) {
            receive.giveUp(p2p.report(message.peer.loss));
            return;
        }
        receive.match(message);
        Memory data = message.data;
        if (data != null) {
            message.data = null;
            receive.append(0, data, 0, message.arrived);
            flowControl.give(data);
        }
        if (message.isRts || message.arrived == message.size) {
            recycle(message);
        }
    }

    /** Takes the data of a frame of an eager message. */
    private void append(IncomingMessage message, Memory frame, long offset) {
        long position = message.arrived;
        long length = frame.size() - offset;
        Frames.require(length >= 0 && length <= message.size - position, "more data than was announced");
        message.arrived += length;
        boolean last = message.arrived == message.size;
        message.peer.arriving = last ? null : message;
        if (message.receive == null) {
            HostCopy.copy(frame, offset, Objects.requireNonNull(message.data), position, length);
        } else {
            message.receive.append(position, frame, offset, length);
            if (last) {
                recycle(message);
            }
        }
    }

    /** The earliest unexpected message that a receive accepts. With a claim, its sender can no longer cancel it. */
    private @Nullable IncomingMessage findUnexpected(int context, int source, int tag, @Nullable SendOutcome claim) {
        IncomingMessage message = unexpected.find(context, source, tag);
        while (message != null && isCancelled(message, claim)) {
            removeUnexpected(message);
            drop(message);
            message = unexpected.find(context, source, tag);
        }
        return message;
    }

    /** Whether the sender has cancelled a message. If not, and with a claim, it no longer can. */
    private boolean isCancelled(IncomingMessage message, @Nullable SendOutcome claim) {
        if (!message.isRts || message.serial == 0) {
            return false;
        }
        Memory words = message.peer.sendOutcomes();
        if (claim == null) {
            return SendOutcome.CANCELLED.isSettled(words, message.sendId, message.serial);
        }
        SendOutcome outcome = claim.propose(words, message.sendId, message.serial);
        if (outcome == SendOutcome.KEY_REVOKED) {
            message.peer.decline(message.key);
        }
        return outcome == SendOutcome.CANCELLED;
    }

    /** Keeps a message for a later receive, unless a waiting probe claims it. */
    private void addUnexpected(IncomingMessage message) {
        for (int i = 0; i < probes.size(); i++) {
            ProbeRequest probe = probes.get(i);
            if (probe.accepts(message) && !isCancelled(message, probe.claims ? SendOutcome.KEY_REVOKED : null)) {
                probes.remove(i--).completeWith(message);
                if (probe.claims) {
                    return;
                }
            }
        }
        unexpected.add(message.entry, message.context, message.source, message.tag);
        if (message.isRts) {
            rtsQueueOf(message).add(message.rtsEntry, 0, message.peer.rank, message.sendId);
        }
    }

    private void removeUnexpected(IncomingMessage message) {
        unexpected.remove(message.entry);
        if (message.isRts) {
            rtsQueueOf(message).remove(message.rtsEntry);
        }
    }

    private UnexpectedQueue<IncomingMessage> rtsQueueOf(IncomingMessage message) {
        return message.isBufferable() ? bufferableRts : otherRts;
    }

    /** Answers the RTS of a cancelled send, whose sender keeps its id until then. */
    private void drop(IncomingMessage message) {
        message.peer.decline(message.key);
        message.peer.queue.sendControl(Frames.FIN, message.sendId, 0);
        recycle(message);
    }

    private void recycle(IncomingMessage message) {
        message.receive = null;
        messages.give(message);
    }
}

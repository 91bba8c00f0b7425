package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.match.PostedQueue;
import io.rondo.match.UnexpectedQueue;
import io.rondo.memory.Memory;
import io.rondo.transport.cudaipc.Devices;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The receiving half of a rank, and its one matching engine: brings messages together with receives and probes. */
final class Inbox {
    final Devices devices;
    final Handles<Rendezvous> transfers = new Handles<>();
    final PostedQueue<ReceiveRequest> posted = new PostedQueue<>();
    final UnexpectedQueue<Arrival> unexpected = new UnexpectedQueue<>();
    final OpenOffers openOffers = new OpenOffers();
    final EagerBudget budget;
    final Pool<ReceiveRequest> receives = new Pool<>(() -> new ReceiveRequest(this));

    private final Peers peers;
    private final Pool<Arrival> arrivals = new Pool<>(Arrival::new);
    private final List<ProbeRequest> probes = new ArrayList<>();

    Inbox(Peers peers, Devices devices, EagerBudget budget) {
        this.peers = peers;
        this.devices = devices;
        this.budget = budget;
    }

    ReceiveRequest receive(Context context, int source, int tag, Payload into) {
        ReceiveRequest receive = receives.take().start(context, source, tag, into);
        Arrival arrival = unexpected.find(context.id(), source, tag);
        if (arrival == null) {
            posted.add(receive.entry, context.id(), source, tag);
        } else {
            unhold(arrival);
            deliver(arrival, receive);
        }
        return receive;
    }

    ReceiveRequest receive(ProbeRequest probe, Payload into) {
        Arrival arrival = probe.takeClaimed();
        ReceiveRequest receive = receives.take().start(probe.context(), arrival.source, arrival.tag, into);
        deliver(arrival, receive);
        return receive;
    }

    ProbeRequest probe(Context context, int source, int tag, boolean claims) {
        ProbeRequest probe = new ProbeRequest(this, context, source, tag, claims);
        Arrival arrival = unexpected.find(context.id(), source, tag);
        if (arrival == null) {
            probes.add(probe);
        } else if (probe.see(arrival)) {
            unhold(arrival);
        }
        return probe;
    }

    /** A whole message has come in one frame. */
    void onShort(Peer peer, int context, int source, int tag, Memory frame) {
        long size = frame.size() - Frames.HEADER;
        ReceiveRequest receive = match(peer, context, source, tag, size);
        if (receive != null) {
            receive.takeWhole(peer, source, tag, frame, Frames.HEADER, size);
        } else {
            holdEager(peer, context, source, tag, size).append(frame, Frames.HEADER, size);
        }
    }

    /** The first of several frames of an eager message has come. */
    void onLong(Peer peer, int context, int source, int tag, Memory frame) {
        long size = frame.getLong(Frames.SIZE);
        ReceiveRequest receive = match(peer, context, source, tag, size);
        EagerTarget target = receive != null
                ? receive.matchEager(peer, source, tag, size)
                : holdEager(peer, context, source, tag, size);
        if (!target.append(frame, Frames.LONG_HEADER, frame.size() - Frames.LONG_HEADER)) {
            peer.continuing = target;
        }
    }

    void onMore(Peer peer, Memory frame) {
        EagerTarget target = peer.continuing;
        if (target == null) {
            throw ErrorClass.INTERN.error("the rest of a message that was never begun");
        }
        if (target.append(frame, Frames.HEADER, frame.size() - Frames.HEADER)) {
            peer.continuing = null;
        }
    }

    void onOffer(Peer peer, int context, int source, int tag, Memory frame) {
        Arrival offer = arrivals.take().start(peer, context, source, tag, frame.getLong(Frames.SIZE));
        offer.sendId = frame.getInt(Frames.OFFER_ID);
        Frames.require((offer.source | offer.tag | offer.sendId | offer.bytes) >= 0, "an impossible envelope");
        offer.flags = frame.getInt(Frames.OFFER_FLAGS);
        offer.key.read(frame);
        ReceiveRequest receive = posted.take(offer.context, offer.source, offer.tag);
        if (receive != null) {
            deliver(offer, receive);
        } else {
            hold(offer);
        }
    }

    /** Drops an offer that its sender cancelled, unless it was matched first. */
    void onRetract(Peer peer, int sendId) {
        Arrival offer = openOffers.find(peer, sendId);
        if (offer != null) {
            unhold(offer);
            peer.decline(offer.key);
            peer.outbox.signal(Frames.RELEASE, sendId, Frames.RETRACTED);
            recycle(offer);
        }
    }

    boolean withdraw(ReceiveRequest receive) {
        return posted.remove(receive.entry);
    }

    boolean withdraw(ProbeRequest probe) {
        return probes.remove(probe);
    }

    /** Counts an eager message, and takes the receive that waits for it, if one does. */
    private @Nullable ReceiveRequest match(Peer peer, int context, int source, int tag, long size) {
        Frames.require((source | tag | size) >= 0 && peer.continuing == null, "an impossible envelope");
        peer.counters.receivedEagerly(size);
        return posted.take(context, source, tag);
    }

    private Arrival holdEager(Peer peer, int context, int source, int tag, long size) {
        Arrival arrival = arrivals.take().start(peer, context, source, tag, size);
        arrival.data = budget.take(peer, size);
        hold(arrival);
        return arrival;
    }

    /** Keeps a message for a later receive, unless a waiting probe claims it. */
    private void hold(Arrival arrival) {
        for (int i = 0; i < probes.size(); i++) {
            if (probes.get(i).accepts(arrival) && probes.remove(i--).see(arrival)) {
                return;
            }
        }
        unexpected.add(arrival.entry, arrival.context, arrival.source, arrival.tag);
        if (arrival.data == null) {
            openOffers.add(arrival);
        }
    }

    private void unhold(Arrival arrival) {
        unexpected.remove(arrival.entry);
        if (arrival.data == null) {
            openOffers.remove(arrival);
        }
    }

    /** Gives a message that is no longer held to its receive. */
    void deliver(Arrival arrival, ReceiveRequest receive) {
        if (arrival.buffering != null) {
            arrival.taker = receive;
            return;
        }
        Peer peer = peers.get(arrival.worldSource);
        Memory data = arrival.data;
        if (data == null) {
            receive.matchOffer(peer, arrival);
        } else {
            EagerTarget target = receive.matchEager(peer, arrival.source, arrival.tag, arrival.bytes);
            if (!target.append(data, 0, arrival.filled)) {
                peer.continuing = target;
            }
            budget.give(data);
        }
        recycle(arrival);
    }

    private void recycle(Arrival arrival) {
        arrival.data = null;
        arrival.taker = null;
        arrivals.give(arrival);
    }
}

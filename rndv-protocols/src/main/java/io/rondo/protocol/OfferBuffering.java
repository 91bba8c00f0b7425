package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.match.Wildcards;
import io.rondo.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Fetches offers that have no receive into memory of our own, as if they had been eager, where their senders may count on
 * not having to wait. That costs a second copy, so it happens only when the rank has nothing better to do.
 */
final class OfferBuffering {
    /** Some tens of microseconds: about as long as the second copy takes. */
    private static final int IDLE_POLLS = 1000;

    private final Inbox inbox;
    private final Peers peers;
    private final Context anyContext;
    private final List<Arrival> fetching = new ArrayList<>();
    private int idlePolls;

    OfferBuffering(Inbox inbox, Peers peers, Context anyContext) {
        this.inbox = inbox;
        this.peers = peers;
        this.anyContext = anyContext;
    }

    /** Told whether the rest of a poll found work, returns whether this did. */
    boolean poll(boolean busy) {
        if (!fetching.isEmpty()) {
            return finish();
        }
        idlePolls = busy || !inbox.openOffers.hasBufferable() ? 0 : idlePolls + 1;
        return idlePolls == IDLE_POLLS && start();
    }

    /** Starts to fetch all that there is room for, and returns whether there were any. */
    boolean start() {
        if (!inbox.openOffers.hasBufferable()) {
            return false; // Every sleep comes by here, and must not allocate a list.
        }
        int before = fetching.size();
        for (Arrival offer : inbox.openOffers.bufferable()) {
            if (inbox.budget.hasRoomFor(offer.bytes)) {
                inbox.openOffers.remove(offer);
                Peer peer = peers.get(offer.worldSource);
                Memory block = inbox.budget.take(peer, offer.bytes);
                ReceiveRequest own =
                        inbox.receives.take().start(anyContext, Wildcards.ANY, offer.tag, Payload.of(block));
                offer.data = block;
                offer.buffering = own;
                fetching.add(offer);
                own.matchOffer(peer, offer);
            }
        }
        return fetching.size() > before;
    }

    /** Turns the offers that have been fetched into ordinary held messages, and returns whether there were any. */
    private boolean finish() {
        int before = fetching.size();
        for (int i = before - 1; i >= 0; i--) {
            Arrival arrival = fetching.get(i);
            ReceiveRequest own = Objects.requireNonNull(arrival.buffering);
            if (own.isDone()) {
                own.release();
                fetching.remove(i);
                arrival.buffering = null;
                arrival.filled = arrival.bytes;
                if (arrival.taker != null) {
                    inbox.deliver(arrival, arrival.taker);
                }
            }
        }
        return fetching.size() < before;
    }
}

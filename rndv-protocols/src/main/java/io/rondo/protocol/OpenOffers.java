package io.rondo.protocol;

import io.rondo.match.UnexpectedMessages;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The offers that have no receive, and that no probe has claimed. Their senders may still retract them. */
final class OpenOffers {
    /** Filed as if the sender's world rank were their source, and its id for them their tag. */
    private final UnexpectedMessages<Arrival> offers = new UnexpectedMessages<>();

    private int bufferable;

    void add(Arrival offer) {
        offers.add(offer.offerEntry, 0, offer.worldSource, offer.sendId);
        bufferable += offer.isBufferable() ? 1 : 0;
    }

    void remove(Arrival offer) {
        offers.remove(offer.offerEntry);
        bufferable -= offer.isBufferable() ? 1 : 0;
    }

    @Nullable
    Arrival find(Peer sender, int sendId) {
        return sendId < 0 ? null : offers.find(0, sender.rank, sendId);
    }

    boolean hasBufferable() {
        return bufferable > 0;
    }

    /** Oldest first. */
    List<Arrival> list() {
        return offers.list();
    }
}

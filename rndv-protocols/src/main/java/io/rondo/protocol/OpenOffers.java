package io.rondo.protocol;

import io.rondo.match.UnexpectedQueue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The offers that have no receive, and that no probe has claimed. Their senders may still retract them. */
final class OpenOffers {
    // Filed as if the sender's world rank were their source, and its id for them their tag.
    private final UnexpectedQueue<Arrival> bufferable = new UnexpectedQueue<>();
    private final UnexpectedQueue<Arrival> others = new UnexpectedQueue<>();

    void add(Arrival offer) {
        (offer.isBufferable() ? bufferable : others).add(offer.offerEntry, 0, offer.worldSource, offer.sendId);
    }

    void remove(Arrival offer) {
        (offer.isBufferable() ? bufferable : others).remove(offer.offerEntry);
    }

    @Nullable
    Arrival find(Peer sender, int sendId) {
        Frames.require(sendId >= 0, "an impossible id");
        Arrival offer = bufferable.find(0, sender.rank, sendId);
        return offer != null ? offer : others.find(0, sender.rank, sendId);
    }

    boolean hasBufferable() {
        return !bufferable.isEmpty();
    }

    /** Oldest first. */
    List<Arrival> bufferable() {
        return bufferable.list();
    }
}

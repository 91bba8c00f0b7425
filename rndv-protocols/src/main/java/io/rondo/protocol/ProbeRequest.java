package io.rondo.protocol;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.match.Wildcards;
import org.jspecify.annotations.Nullable;

/** Waits for a message without receiving it. One that claims takes the message out of matching, for a later receive. */
public final class ProbeRequest extends Incoming {
    private final Inbox inbox;
    private final boolean claims;
    private @Nullable Arrival claimed;

    ProbeRequest(Inbox inbox, Context context, int source, int tag, boolean claims) {
        this.inbox = inbox;
        this.claims = claims;
        lookFor(context, source, tag);
    }

    @Override
    public void cancel() {
        if (inbox.withdraw(this)) {
            completeCancelled();
        }
    }

    @Override
    public String describe() {
        return "a probe " + wanted();
    }

    boolean accepts(Arrival arrival) {
        return arrival.context == context().id()
                && Wildcards.accepts(source(), arrival.source)
                && Wildcards.accepts(tag(), arrival.tag);
    }

    /** Completes with this message, and returns whether it is claimed. */
    boolean see(Arrival arrival) {
        found(arrival.source, arrival.tag, arrival.bytes);
        claimed = claims ? arrival : null;
        complete();
        return claims;
    }

    Arrival takeClaimed() {
        Arrival arrival = claimed;
        if (arrival == null) {
            throw ErrorClass.REQUEST.error("no message was claimed, or it was already received");
        }
        claimed = null;
        return arrival;
    }
}

package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.match.Wildcards;
import io.rondo.progress.Operation;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Waits for a message without receiving it. One that claims takes the message out of matching, for a later receive. */
public final class ProbeRequest extends Operation {
    private final Context context;
    final boolean claims;

    private final PointToPoint p2p;
    private @Nullable IncomingMessage claimed;

    ProbeRequest(PointToPoint p2p, Context context, int source, int tag, boolean claims) {
        this.p2p = p2p;
        this.context = context;
        this.source = source;
        this.tag = tag;
        this.claims = claims;
    }

    @Override
    public void cancel() {
        if (p2p.matching.probes.remove(this)) {
            cancelled = true;
            complete();
        }
    }

    @Override
    public @Nullable RondoException deadEnd() {
        return p2p.finalization.deadEnd(context, source);
    }

    @Override
    public void giveUp(RondoException cause) {
        p2p.matching.probes.remove(this);
        super.giveUp(cause);
    }

    @Override
    public boolean isHeldUpBy(BitSet worldRanks) {
        return context.isAmong(source, worldRanks);
    }

    @Override
    public String describe() {
        return "a message " + p2p.contexts.describeWanted(context, source, tag);
    }

    boolean accepts(IncomingMessage message) {
        return message.context == context.id()
                && Wildcards.accepts(source, message.source)
                && Wildcards.accepts(tag, message.tag);
    }

    void completeWith(IncomingMessage message) {
        source = message.source;
        tag = message.tag;
        bytes = message.size;
        stamp = message.stamp;
        claimed = claims ? message : null;
        complete();
    }

    /** Receives the message that this probe claimed. */
    public ReceiveRequest receive(Payload into) {
        IncomingMessage message = claimed;
        if (message == null) {
            throw ErrorClass.REQUEST.error("no message was claimed, or it was already received");
        }
        claimed = null;
        ReceiveRequest receive = p2p.matching.newReceive(context, source, tag, into);
        p2p.matching.deliver(message, receive);
        return receive;
    }
}

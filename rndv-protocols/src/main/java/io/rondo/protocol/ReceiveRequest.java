package io.rondo.protocol;

import io.rondo.cuda.Upload;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.match.QueueEntry;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/** Fills a buffer from one message. Of a message that is too long it takes what fits, drops the rest, and fails. */
public final class ReceiveRequest extends Incoming {
    final QueueEntry<ReceiveRequest> entry = new QueueEntry<>(this);
    final Payload payload = new Payload();

    /** This receive as the target of an eager message, which is none of its users' business. */
    private final EagerTarget eagerTarget = this::append;

    private final Inbox inbox;
    private final Completion settleOne = () -> settle(1);
    private @Nullable Rendezvous rendezvous;
    private @Nullable Upload inflow;
    private boolean matched;
    private long messageBytes;
    private long appended;

    /** The bytes that are still to come, plus one for each other thing that has to end first. */
    private long unsettled;

    ReceiveRequest(Inbox inbox) {
        this.inbox = inbox;
    }

    @Override
    public void cancel() {
        if (inbox.withdraw(this)) {
            completeCancelled();
        }
    }

    @Override
    public String describe() {
        return "a receive of up to " + payload.bytes() + " bytes " + wanted() + (matched ? ", which is arriving" : "");
    }

    @Override
    protected void recycle() {
        payload.clear();
        if (rendezvous != null) {
            rendezvous.clear();
        }
        inbox.receives.give(this);
    }

    ReceiveRequest start(Context context, int source, int tag, Payload into) {
        lookFor(context, source, tag);
        payload.set(into);
        matched = false;
        return this;
    }

    /** Takes an eager message that is all here. */
    void takeWhole(Peer peer, int source, int tag, Memory from, long offset, long size) {
        if (payload.memory().onDevice()) {
            matchEager(peer, source, tag, size).append(from, offset, size);
        } else {
            match(peer, source, tag, size);
            payload.unpack(0, from, offset, bytes());
            complete();
        }
    }

    /** Takes an eager message, whose bytes follow through the result. */
    EagerTarget matchEager(Peer peer, int source, int tag, long size) {
        match(peer, source, tag, size);
        messageBytes = size;
        appended = 0;
        unsettled = size;
        return eagerTarget;
    }

    void matchOffer(Peer peer, Arrival offer) {
        match(peer, offer.source, offer.tag, offer.bytes);
        unsettled = bytes();
        if (rendezvous == null) {
            rendezvous = new Rendezvous(this, inbox.transfers);
        }
        rendezvous.answer(peer, offer);
    }

    /** Stores bytes of the message that fit the buffer. Those for a device come in order. */
    void store(long position, Memory from, long offset, long length) {
        if (!payload.memory().onDevice()) {
            payload.unpack(position, from, offset, length);
            return;
        }
        Upload flow = inflow != null ? inflow : inbox.devices.write(payload, bytes());
        flow.put(from, offset, length);
        boolean last = position + length == bytes();
        inflow = last ? null : flow;
        if (last) {
            flow.finish(hold());
        }
    }

    /** Keeps this receive from completing until the result is called. */
    Completion hold() {
        unsettled++;
        return settleOne;
    }

    /** Notes that bytes have come, by whatever way. */
    void settle(long amount) {
        unsettled -= amount;
        if (unsettled == 0) {
            complete();
        }
    }

    private boolean append(Memory from, long offset, long length) {
        Frames.require(length <= messageBytes - appended, "more data than was announced");
        long fitting = Math.min(length, bytes() - appended);
        if (fitting > 0) {
            store(appended, from, offset, fitting);
        }
        appended += length;
        boolean last = appended == messageBytes;
        settle(length);
        return last;
    }

    private void match(Peer peer, int source, int tag, long size) {
        matched = true;
        found(source, tag, Math.min(size, payload.bytes()));
        if (size > 0) {
            peer.hint(payload.memory().onDevice());
        }
        if (size > payload.bytes()) {
            fail(ErrorClass.TRUNCATE.error(
                    "a message of %d bytes from %s with tag %d does not fit the receive buffer of %d bytes",
                    size, Words.rank(source, peer.rank), tag, payload.bytes()));
        }
    }
}

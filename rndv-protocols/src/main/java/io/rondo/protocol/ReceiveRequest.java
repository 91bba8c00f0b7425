package io.rondo.protocol;

import io.rondo.cuda.Upload;
import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.match.QueueEntry;
import io.rondo.memory.Completion;
import io.rondo.memory.LazyBuffer;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fills a buffer from one message. Of a message that is too long it takes what fits, drops the rest, and fails. */
@SuppressWarnings("NullAway.Init") // A pooled request is set up by start.
public final class ReceiveRequest extends Operation implements Peer.Abandonable {
    // The two words of PointToPoint.sendSigned; 0 for an ordinary message.
    public long signedCall;
    public long signedSize;

    final QueueEntry<ReceiveRequest> entry = new QueueEntry<>(this);
    final Payload payload = new Payload();
    Context context;
    EnqueuedMessages.@Nullable EnqueuedMessage enqueued;

    private final PointToPoint p2p;
    private @Nullable RendezvousReceive rendezvous;
    private @Nullable Completion settleOne;
    private @Nullable Upload upload;
    private boolean matched;

    /** The transfers of a sender of another job, while this is among them. */
    private @Nullable Set<Peer.Abandonable> listedIn;

    /** The bytes that are still to come, plus one for each other thing that has to end first. */
    private long unsettled;

    ReceiveRequest(PointToPoint p2p) {
        this.p2p = p2p;
    }

    @Override
    public void cancel() {
        if (p2p.matching.posted.remove(entry)) {
            cancelled = true;
            complete();
        }
    }

    @Override
    public @Nullable RondoException deadEnd() {
        return matched ? null : p2p.finalization.deadEnd(context, source);
    }

    @Override
    public void giveUp(RondoException cause) {
        // The message may well have come, with a wrong tag.
        String pending = p2p.matching.unexpected.size() > 0 ? p2p.describePending() : "";
        p2p.matching.posted.remove(entry);
        super.giveUp(new RondoException(cause.errorClass, cause.getMessage() + pending));
    }

    /** A copy may yet report its end, so the request is never reused. */
    @Override
    public void abandon(RondoException cause) {
        if (rendezvous != null) {
            p2p.receiveIds.removeIf(rendezvous.id, rendezvous);
        }
        unsettled = Long.MAX_VALUE;
        p2p.activeReceives--;
        fail(p2p.connections().report(cause, context));
        complete();
    }

    @Override
    public boolean isHeldUpBy(BitSet worldRanks) {
        return !matched && context.isAmong(source, worldRanks);
    }

    @Override
    public String describe() {
        String room =
                payload.memory.owner() instanceof LazyBuffer ? "any size " : "up to " + payload.bytes() + " bytes ";
        return "a receive of " + room + p2p.contexts.describeWanted(context, source, tag)
                + (matched ? ", which is arriving" : "");
    }

    @Override
    protected void recycle() {
        payload.clear();
        enqueued = null;
        if (listedIn == null) {
            p2p.matching.receives.give(this);
        }
    }

    ReceiveRequest start(Context in, int wantedSource, int wantedTag, Payload into) {
        restart();
        payload.set(into);
        context = in;
        source = wantedSource;
        tag = wantedTag;
        bytes = 0;
        matched = false;
        return this;
    }

    /** Takes on a message. The bytes of an eager one follow through {@link #append}. */
    void match(IncomingMessage message) {
        matched = true;
        p2p.activeReceives++;
        if (message.peer.transfers != null) {
            listedIn = message.peer.transfers;
            listedIn.add(this);
        }
        source = message.source;
        tag = message.tag;
        stamp = message.stamp;
        if (payload.bytes() == 0 && payload.memory.owner() instanceof LazyBuffer lazy) {
            payload.set(Payload.of(lazy.allocate(message.size)));
        }
        bytes = Math.min(message.size, payload.bytes());
        signedCall = message.call;
        signedSize = message.callSize;
        check(message);
        if (enqueued != null && enqueued.onMatch(this, message)) {
            unsettled = 1;
            return;
        }
        if (message.size > 0) {
            message.peer.hint(payload.memory.onDevice());
        }
        unsettled = message.isRts ? bytes : message.size;
        if (message.isRts) {
            if (rendezvous == null) {
                rendezvous = new RendezvousReceive(this, p2p);
            }
            rendezvous.answer(message);
        }
    }

    /** Takes the next bytes of an eager message, those that do not fit included. After the last it may be reused. */
    void append(long position, Memory from, long offset, long length) {
        long fitting = Math.min(length, bytes - position);
        if (fitting > 0) {
            store(position, from, offset, fitting);
        }
        settle(length);
    }

    /** Stores bytes of the message that fit the buffer. Those for a device come in order. */
    void store(long position, Memory from, long offset, long length) {
        if (!payload.memory.onDevice()) {
            payload.unpack(position, from, offset, length);
            return;
        }
        Upload flow = upload != null ? upload : p2p.devices.write(payload, bytes);
        flow.put(from, offset, length);
        boolean last = position + length == bytes;
        upload = last ? null : flow;
        if (last) {
            flow.finish(hold());
        }
    }

    /** Keeps this receive from completing until the result is called. */
    Completion hold() {
        unsettled++;
        if (settleOne == null) {
            settleOne = () -> settle(1);
        }
        return settleOne;
    }

    /** Notes that bytes have come, by whatever way. */
    void settle(long amount) {
        unsettled -= amount;
        if (unsettled == 0) {
            p2p.activeReceives--;
            if (listedIn != null) {
                listedIn.remove(this);
                listedIn = null;
            }
            if (rendezvous != null) {
                rendezvous.clear();
            }
            complete();
        }
    }

    private void check(IncomingMessage message) {
        long room = payload.bytes();
        ValueOrder order = payload.order();
        if (message.size > room) {
            fail(ErrorClass.TRUNCATE.error(
                    "a message of %d bytes from %s with tag %d does not fit the receive buffer of %d bytes",
                    message.size, Context.describe(source, message.peer.rank), tag, room));
        } else if (message.size > 0 && message.order.conflictsWith(order)) {
            fail(ErrorClass.TYPE.error(
                    "the message from %s with tag %d holds values in byte order %s, but the receive buffer holds them in"
                            + " %s; make typed buffers with MPI.newIntBuffer and the like, or from a ByteBuffer in"
                            + " ByteOrder.nativeOrder()",
                    Context.describe(source, message.peer.rank), tag, nameOf(message.order), nameOf(order)));
        }
    }

    private static ByteOrder nameOf(ValueOrder order) {
        boolean little = (order == ValueOrder.NATIVE) == ByteOrder.LITTLE_ENDIAN.equals(ByteOrder.nativeOrder());
        return little ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
    }
}

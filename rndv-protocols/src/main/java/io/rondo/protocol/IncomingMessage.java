package io.rondo.protocol;

import io.rondo.datatype.ValueOrder;
import io.rondo.match.QueueEntry;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import org.jspecify.annotations.Nullable;

/** A message whose envelope has arrived, until a receive has all of it or has answered its RTS. Pooled. */
@SuppressWarnings("NullAway.Init") // A pooled message is set up by read.
final class IncomingMessage {
    private static final ValueOrder[] ORDERS = ValueOrder.values();

    final QueueEntry<IncomingMessage> entry = new QueueEntry<>(this);

    // The envelope.
    Peer peer;
    int context;
    int source;
    int tag;
    long size;
    int stamp;
    ValueOrder order = ValueOrder.UNKNOWN;
    long call;
    long callSize;

    /** How many bytes have arrived. */
    long arrived;

    /** Holds them while there is no receive. */
    @Nullable
    Memory data;

    /** The receive that has matched, if bytes are still to come. */
    @Nullable
    ReceiveRequest receive;

    /** Whether the bytes are still with the sender, whose RTS we have not answered. */
    boolean isRts;

    int sendId;
    int flags;
    long serial;
    final RemoteKey key = new RemoteKey();
    final QueueEntry<IncomingMessage> rtsEntry = new QueueEntry<>(this);

    /** The receive of our own that is fetching a rendezvous message into {@link #data}. */
    @Nullable
    ReceiveRequest fetch;

    /** Takes the envelope from a header of so many words. */
    IncomingMessage read(Peer from, long[] header, int words, Memory frame) {
        int orderNumber = (int) header[Frames.HEAD] & Frames.ORDER_MASK;
        boolean isShort = words == Frames.SHORT_WORDS;
        peer = from;
        context = Frames.second(header[Frames.HEAD]);
        stamp = Frames.first(header[Frames.HEAD]) >>> Frames.STAMP_SHIFT;
        source = Frames.first(header[Frames.VALUE]);
        tag = Frames.second(header[Frames.VALUE]);
        size = isShort ? frame.size() - (long) words * Long.BYTES : header[Frames.SIZE];
        call = isShort ? 0 : header[Frames.CALL];
        callSize = isShort ? 0 : header[Frames.CALL_SIZE];
        arrived = 0;
        isRts = words == Frames.RTS_WORDS;
        sendId = isRts ? Frames.first(header[Frames.RTS_ID]) : 0;
        Frames.require(
                (source | tag | sendId | size) >= 0 && orderNumber < ORDERS.length && from.arriving == null,
                "an impossible envelope");
        order = ORDERS[orderNumber];
        if (isRts) {
            flags = Frames.second(header[Frames.RTS_ID]);
            serial = from.peerClass.isLocal() ? header[Frames.RTS_SERIAL] : 0;
            key.read(frame, header, words, flags >>> Frames.FLAG_BITS);
        }
        return this;
    }

    boolean isBufferable() {
        return (flags & Frames.BUFFERABLE) != 0;
    }

    boolean hasGaps() {
        return (flags & Frames.HAS_GAPS) != 0;
    }

    boolean awaitsStream() {
        return (flags & Frames.AWAITS_STREAM) != 0;
    }

    /** Where the sender of an RTS has the message. */
    MemoryKind senderMemory() {
        if ((flags & Frames.FROM_DEVICE) != 0) {
            return MemoryKind.DEVICE;
        }
        return (flags & Frames.FROM_HEAP) != 0 ? MemoryKind.HEAP : MemoryKind.NATIVE;
    }
}

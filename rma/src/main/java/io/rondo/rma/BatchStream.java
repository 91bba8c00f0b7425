package io.rondo.rma;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.ActiveMessageId;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.SendMode;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Records of one kind to and from one peer, in order. They leave in batches, when one is full or at the next poll. An
 * active message announces each batch, and holds it too if it fits; otherwise an ordinary message follows.
 *
 * <pre>
 * | the receiver's context id 4 | the sender's rank 4 | tag 1 | bytes 4 | [records] |
 * </pre>
 */
final class BatchStream {
    static final int HEADER_BYTES = 3 * Integer.BYTES + 1;

    private static final int FULL_BYTES = 8000;

    private final Window window;
    private final PointToPoint p2p;
    private final WindowLink link;
    private final int tag;
    private final ArrayDeque<Arrival> arrivals = new ArrayDeque<>(1);
    private final ArrayDeque<Operation> leaving = new ArrayDeque<>(1);
    private ByteBuffer out = ByteBuffer.allocate(PointToPoint.MAX_ACTIVE_BYTES).position(HEADER_BYTES);

    private record Arrival(ByteBuffer records, Operation receive) {}

    BatchStream(Window window, WindowLink link, int tag) {
        this.window = window;
        this.link = link;
        this.tag = tag;
        p2p = window.p2p;
    }

    static ByteBuffer putHeader(ByteBuffer out, Context context, int receiver, int tag, int bytes) {
        return out.putInt(context.idAt(receiver))
                .putInt(context.rank)
                .put((byte) tag)
                .putInt(bytes);
    }

    /** The next bytes of a batch that has arrived or is being written, which it then moves past. */
    static Payload take(ByteBuffer batch, int bytes) {
        Payload part = Payload.of(Memory.of(batch).slice(batch.position(), bytes));
        batch.position(batch.position() + bytes);
        return part;
    }

    /** Begins a record of up to so many further bytes, which the caller writes at once. */
    ByteBuffer append(byte kind, int bytes) {
        if (out.position() + 1 + bytes > FULL_BYTES) {
            send();
        }
        if (out.remaining() <= bytes) {
            int needed = out.position() + 1 + bytes;
            out = ByteBuffer.allocate(Math.max(needed, Math.min(2 * needed, FULL_BYTES)))
                    .put(out.flip());
        }
        window.links.wake(link);
        return out.put(kind);
    }

    /** Sends the records that wait, and returns whether there were any. */
    boolean send() {
        while (!leaving.isEmpty() && leaving.getFirst().isDone()) {
            leaving.removeFirst().releaseOrThrow();
        }
        int end = out.position();
        if (end == HEADER_BYTES) {
            return false;
        }
        int peer = link.peer.rank;
        putHeader(out.clear(), window.context, peer, tag, end - HEADER_BYTES);
        byte[] batch = Arrays.copyOf(out.array(), end);
        boolean fits = end <= PointToPoint.MAX_ACTIVE_BYTES;
        p2p.sendActive(link.peer.worldRank, ActiveMessageId.WINDOW, fits ? batch : Arrays.copyOf(batch, HEADER_BYTES));
        if (!fits) {
            Payload records = new Payload().set(Memory.of(batch), HEADER_BYTES, Layout.BYTE, end - HEADER_BYTES);
            leaving.addLast(p2p.send(window.context, peer, tag, records, SendMode.STANDARD));
        }
        return true;
    }

    /** How many batches the peer has not taken yet, as far as is known. */
    int backlog() {
        return leaving.size();
    }

    /** Takes an active message, from its size on. */
    void onMessage(ByteBuffer message) {
        int bytes = message.getInt();
        link.require(bytes > 0 && (!message.hasRemaining() || message.remaining() == bytes), "a batch's size");
        if (message.hasRemaining()) {
            arrivals.addLast(new Arrival(message, Operation.DONE));
        } else {
            ByteBuffer records = ByteBuffer.allocate(bytes);
            Payload into = Payload.of(Memory.of(records));
            arrivals.addLast(new Arrival(records, p2p.receive(window.context, link.peer.rank, tag, into)));
        }
    }

    /** The batch that holds the next record, at that record; null if none has arrived. */
    @Nullable
    ByteBuffer next() {
        for (Arrival first; (first = arrivals.peekFirst()) != null && first.receive.isDone(); ) {
            if (first.records.hasRemaining() && first.receive.error() == null) {
                return first.records;
            }
            arrivals.removeFirst().receive.releaseOrThrow();
        }
        return null;
    }

    boolean isIdle() {
        return arrivals.isEmpty() && leaving.isEmpty() && out.position() == HEADER_BYTES;
    }
}

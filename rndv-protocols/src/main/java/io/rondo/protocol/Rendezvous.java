package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.Protocol;
import io.rondo.selection.ProtocolTable;
import io.rondo.transport.Completion;
import io.rondo.transport.DirectPath;
import io.rondo.transport.Exposure;
import io.rondo.transport.TransportKind;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The receiver's side of a rendezvous. Only the receiver knows both buffers, so it chooses the scheme. A scheme that
 * cannot serve them gives way to the pipeline, which always can.
 */
final class Rendezvous {
    private static final long PAGE = 4096;

    private final Receive receive;
    private final Payload payload;
    private final ProtocolTable table;
    private final Handles<Rendezvous> handles;

    private @Nullable Peer peer;
    private int sendId;
    private int id;

    /** The bytes that we asked for and that have not come. While there are any, frames may name {@link #id}. */
    private long asked;

    private @Nullable Exposure exposure;
    private long exposedBytes;
    private boolean getting;
    private TransportKind pathUsed = TransportKind.SELF;
    private boolean counted;

    Rendezvous(Receive receive, ProtocolTable table, Handles<Rendezvous> handles) {
        this.receive = receive;
        this.payload = receive.payload;
        this.table = table;
        this.handles = handles;
    }

    void answer(Peer from, Arrival offer) {
        Completion answered = receive.hold();
        peer = from;
        sendId = offer.sendId;
        getting = false;
        counted = false;
        long bytes = receive.bytes();
        MemoryPair pair =
                MemoryPair.of(Frames.memoryOf(offer.flags), payload.memory().onDevice());
        boolean direct = bytes > 0 && bytes == offer.bytes && payload.isContiguous();
        Protocol scheme = direct ? table.route(from.peerClass, pair).schemes().at(bytes) : Protocol.PIPELINE;

        // With a device, one direction often works where the other does not, and either beats staging.
        boolean either = pair.involvesDevice();
        Key key = offer.key;
        boolean started = switch (scheme) {
            case GET -> get(key, bytes) || (either && askToPut(0, bytes));
            case PUT -> askToPut(0, bytes) || (either && get(key, bytes));
            case SPLIT -> (!either && split(key, bytes)) || get(key, bytes) || askToPut(0, bytes);
            default -> false;
        };
        if (!started) {
            count(from.peerClass.transport(), Protocol.PIPELINE);
            ask(0, bytes, null);
        }
        if (!getting) {
            if (key != null) {
                from.decline(key);
            }
            from.outbox.signal(Frames.RELEASE, sendId, Frames.KEY_UNUSED);
        }
        answered.complete();
    }

    void onData(Peer from, long position, Memory frame) {
        long bytes = frame.size() - Frames.HEADER;
        requireFrom(from);
        Frames.require(
                bytes > 0 && bytes <= asked && position >= 0 && position <= receive.bytes() - bytes,
                "data that was not asked for");
        receive.store(position, frame, Frames.HEADER, bytes);
        came(bytes);
        receive.settle(bytes);
    }

    void onPutDone(Peer from, boolean used) {
        requireFrom(from);
        Exposure exposed = exposure;
        if (exposed == null) {
            throw ErrorClass.INTERN.error("the end of a put that was not asked for");
        }
        exposure = null;
        long bytes = used ? exposedBytes : 0;
        count(used ? pathUsed : from.peerClass.transport(), used ? Protocol.PUT : Protocol.PIPELINE);
        came(bytes);
        Completion closed = receive.hold();
        receive.settle(bytes);
        exposed.close(used, closed);
    }

    Receive receive() {
        return receive;
    }

    /** Starts to copy the first {@code bytes} of the message ourselves. */
    private boolean get(@Nullable Key key, long bytes) {
        Peer from = peer();
        DirectPath path = key == null ? null : from.pathFor(key, payload.memory());
        getting = key != null
                && path != null
                && path.get(key.bytes(), 0, payload.view(0, bytes, new Memory()), () -> {
                    from.outbox.signal(Frames.RELEASE, sendId, Frames.KEY_USED);
                    count(path.kind(), bytes < receive.bytes() ? Protocol.SPLIT : Protocol.GET);
                    receive.settle(bytes);
                });
        return getting;
    }

    private boolean askToPut(long position, long bytes) {
        DirectPath path = peer().pathToExpose(payload.memory());
        Exposure exposed = path == null ? null : path.expose(payload.view(position, bytes, new Memory()), true);
        if (path == null || exposed == null) {
            return false;
        }
        exposure = exposed;
        exposedBytes = bytes;
        pathUsed = path.kind();
        ask(position, bytes, new Key(path.kind(), exposed.key()));
        return true;
    }

    private boolean split(@Nullable Key key, long bytes) {
        DirectPath path = key == null ? null : peer().pathFor(key, payload.memory());
        long half = (bytes / 2) & -PAGE;
        if (path == null || !path.copiesParts() || half == 0 || !askToPut(half, bytes - half)) {
            return false;
        }
        if (!get(key, half)) {
            ask(0, half, null);
        }
        return true;
    }

    private void ask(long position, long bytes, @Nullable Key key) {
        if (bytes == 0) {
            return;
        }
        if (asked == 0) {
            id = handles.add(this);
        }
        asked += bytes;
        Outbox outbox = peer().outbox;
        Memory frame = outbox.claimControl(Frames.ASK, sendId, id, Key.frameBytes(key));
        frame.putLong(Frames.SIZE, bytes);
        frame.putLong(Frames.ASK_POSITION, position);
        if (key != null) {
            key.write(frame);
        }
        outbox.publishControl();
    }

    private void came(long bytes) {
        asked -= bytes;
        if (asked == 0) {
            handles.remove(id);
        }
    }

    /** Counts the message under the first scheme that is known to carry any of it. */
    private void count(TransportKind transport, Protocol protocol) {
        if (!counted) {
            counted = true;
            peer().counters.received(transport, protocol, receive.bytes());
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void requireFrom(Peer from) {
        Frames.require(from == peer, "it serves a receive from another rank");
    }

    private Peer peer() {
        return Objects.requireNonNull(peer);
    }
}

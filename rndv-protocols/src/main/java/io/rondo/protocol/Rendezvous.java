package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.Protocol;
import io.rondo.selection.Route;
import io.rondo.transport.Registration;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The receiver's side of a rendezvous. Only the receiver knows both buffers, so it chooses the scheme. A scheme that
 * cannot serve them gives way to the pipeline, which always can.
 */
final class Rendezvous {
    private static final long PAGE = 4096;

    private final ReceiveRequest receive;
    private final Payload payload;
    private final Handles<Rendezvous> handles;

    private final Key theirs = new Key();
    private final Key ours = new Key();
    private final Memory gotten = new Memory();
    private final Memory exposed = new Memory();
    private final Completion onGot = this::onGot;

    private @Nullable Peer peer;
    private int sendId;
    private int id;

    /** The bytes that we asked for and that have not come. While there are any, frames may name {@link #id}. */
    private long asked;

    private @Nullable Registration exposure;
    private boolean getting;
    private TransportKind putPath = TransportKind.SELF;
    private boolean counted;

    Rendezvous(ReceiveRequest receive, Handles<Rendezvous> handles) {
        this.receive = receive;
        this.payload = receive.payload;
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
        // With a device, one direction often works where the other does not, and either beats staging.
        boolean either = pair.involvesDevice();
        theirs.set(offer.key);
        boolean started = switch (choose(pair, offer)) {
            case GET -> get(bytes) || (either && askToPut(0, bytes));
            case PUT -> askToPut(0, bytes) || (either && get(bytes));
            case SPLIT -> (!either && split(bytes)) || get(bytes) || askToPut(0, bytes);
            default -> false;
        };
        if (!started) {
            count(from.peerClass.transport(), Protocol.PIPELINE);
            askForFrames(bytes);
        }
        if (!getting) {
            from.decline(theirs);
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
        Registration open = exposure;
        if (open == null) {
            throw ErrorClass.INTERN.error("the end of a put that was not asked for");
        }
        exposure = null;
        long bytes = used ? exposed.size() : 0;
        count(used ? putPath : from.peerClass.transport(), used ? Protocol.PUT : Protocol.PIPELINE);
        came(bytes);
        Completion closed = receive.hold();
        receive.settle(bytes);
        open.close(used, closed);
    }

    ReceiveRequest receive() {
        return receive;
    }

    /** Lets go of the buffer. */
    void clear() {
        gotten.clear();
        exposed.clear();
    }

    private Protocol choose(MemoryPair pair, Arrival offer) {
        if (offer.bytes == 0 || offer.bytes != receive.bytes() || !payload.isContiguous()) {
            return Protocol.PIPELINE;
        }
        ZeroCopyPath path = peer().pathFor(theirs, payload.memory());
        Route route = peer().route(pair);
        // Frames need the sender to poll. Only an array, whose copy its sender cannot share, gains enough for that.
        boolean ownChoice = pair == MemoryPair.AH && route.hasDefaultSchemes();
        return ownChoice && path != null && path.advisesFrames()
                ? Protocol.PIPELINE
                : route.schemes().at(offer.bytes);
    }

    /** Starts to copy the first {@code bytes} of the message ourselves. */
    private boolean get(long bytes) {
        ZeroCopyPath path = peer().pathFor(theirs, payload.memory());
        getting = path != null && path.get(theirs.bytes(), 0, payload.view(0, bytes, gotten), onGot);
        return getting;
    }

    private void onGot() {
        peer().outbox.signal(Frames.RELEASE, sendId, Frames.KEY_USED);
        count(theirs.path(), gotten.size() < receive.bytes() ? Protocol.SPLIT : Protocol.GET);
        receive.settle(gotten.size());
    }

    private boolean askToPut(long position, long bytes) {
        ZeroCopyPath path = peer().pathToExpose(payload.memory());
        Registration open = path == null ? null : path.expose(payload.view(position, bytes, exposed), true);
        if (path == null || open == null) {
            return false;
        }
        exposure = open;
        putPath = path.kind();
        ours.set(putPath, open.key());
        ask(position, bytes);
        return true;
    }

    private void askForFrames(long bytes) {
        if (bytes > 0) {
            ours.clear();
            ask(0, bytes);
        }
    }

    private boolean split(long bytes) {
        ZeroCopyPath path = peer().pathFor(theirs, payload.memory());
        long half = (bytes / 2) & -PAGE;
        if (path == null || !path.copiesParts() || half == 0 || !askToPut(half, bytes - half)) {
            return false;
        }
        if (!get(half)) {
            askForFrames(half);
        }
        return true;
    }

    private void ask(long position, long bytes) {
        if (asked == 0) {
            id = handles.add(this);
        }
        asked += bytes;
        Outbox outbox = peer().outbox;
        Memory frame = outbox.claimControl(Frames.ASK, sendId, id, ours.frameBytes());
        frame.putLong(Frames.SIZE, bytes);
        frame.putLong(Frames.ASK_POSITION, position);
        ours.write(frame);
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

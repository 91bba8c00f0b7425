package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Completion;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.PeerClass;
import io.rondo.selection.Protocol;
import io.rondo.selection.Route;
import io.rondo.selection.Schemes;
import io.rondo.transport.Endpoint;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import io.rondo.transport.ZeroCopyPath.Registration;
import io.rondo.transport.cudaipc.EnqueuedCall;
import org.jspecify.annotations.Nullable;

/**
 * The receiver's side of a rendezvous. Only the receiver knows both buffers, so it chooses the scheme. A scheme that cannot
 * serve them gives way to the pipeline, which always can.
 */
@SuppressWarnings("NullAway.Init") // Set up by answer.
final class RendezvousReceive {
    private static final long PAGE = 4096;

    final ReceiveRequest receive;

    private final PointToPoint p2p;
    private final Payload payload;

    private final Memory getRange = new Memory();
    private final Memory exposed = new Memory();
    private final Completion onGet = this::onGet;
    private Peer peer;
    private int sendId;
    int id;

    /** The bytes that we asked for and that have not come. While there are any, frames may name {@link #id}. */
    private long asked;

    /** See {@link Frames#AWAITS_STREAM}. */
    private @Nullable Completion emptyFrameCame;

    private @Nullable Registration registration;
    private boolean getting;
    private TransportKind getTransport = TransportKind.SELF;
    private TransportKind putTransport = TransportKind.SELF;
    private boolean counted;

    RendezvousReceive(ReceiveRequest receive, PointToPoint p2p) {
        this.receive = receive;
        this.p2p = p2p;
        this.payload = receive.payload;
    }

    void answer(IncomingMessage rts) {
        Completion answered = receive.hold();
        peer = rts.peer;
        sendId = rts.sendId;
        RemoteKey key = rts.key;
        getting = false;
        counted = false;
        long bytes = receive.bytes();
        MemoryPair pair = MemoryPair.of(rts.senderMemory(), payload.memory.onDevice());
        boolean inOnePiece = bytes > 0 && bytes == rts.size && payload.isContiguous();
        // With a device, one direction often works where the other does not, and either beats staging.
        boolean either = pair.involvesDevice();
        boolean started = (isEnqueuedOnGpu(rts) && getFromStream(key, bytes))
                || switch (inOnePiece ? schemesFor(pair, key).at(bytes) : Protocol.PIPELINE) {
                    case GET -> get(key, bytes) || (either && askToPut(0, bytes));
                    case PUT -> askToPut(0, bytes) || (either && get(key, bytes));
                    case SPLIT -> (!either && split(key, bytes)) || get(key, bytes) || askToPut(0, bytes);
                    default -> false;
                };
        if (!started) {
            count(peer.peerClass.transport(), Protocol.PIPELINE);
            emptyFrameCame = rts.size == 0 && rts.awaitsStream() ? receive.hold() : null;
            if (bytes > 0 || emptyFrameCame != null) {
                sendCts(0, bytes, SendQueue.NO_KEY);
            }
        }
        if (!getting) {
            peer.decline(key);
            peer.queue.sendControl(Frames.FIN, sendId, 0);
        }
        answered.complete();
    }

    void onData(Peer from, long position, Memory frame) {
        long bytes = frame.size() - Endpoint.HEADER_BYTES;
        requireFrom(from);
        Completion empty = emptyFrameCame;
        if (empty != null && bytes == 0) {
            emptyFrameCame = null;
            came(0);
            empty.complete();
            return;
        }
        Frames.require(
                bytes > 0 && bytes <= asked && position >= 0 && position <= receive.bytes() - bytes,
                "data that was not asked for");
        receive.store(position, frame, Endpoint.HEADER_BYTES, bytes);
        came(bytes);
        receive.settle(bytes);
    }

    void onPutDone(Peer from, boolean keyUsed) {
        requireFrom(from);
        Registration open = registration;
        if (open == null) {
            throw ErrorClass.INTERN.error("the end of a put that was not asked for");
        }
        registration = null;
        long bytes = keyUsed ? exposed.size() : 0;
        count(keyUsed ? putTransport : from.peerClass.transport(), keyUsed ? Protocol.PUT : Protocol.PIPELINE);
        came(bytes);
        Completion closed = receive.hold();
        receive.settle(bytes);
        open.close(keyUsed, closed);
    }

    /** Lets go of the buffer. */
    void clear() {
        getRange.clear();
        exposed.clear();
    }

    private Schemes schemesFor(MemoryPair pair, RemoteKey key) {
        Route route = peer.route(pair);
        Schemes withoutNvlink = route.schemesWithoutNvlink();
        if (withoutNvlink == null) {
            return route.schemes();
        }
        ZeroCopyPath path = peer.pathFor(key, payload.memory);
        return path != null && path.crossesPcie(key.bytes, payload.memory) ? withoutNvlink : route.schemes();
    }

    /** Whether an ordinary receive is offered an enqueued message on its sender's GPU. */
    private boolean isEnqueuedOnGpu(IncomingMessage rts) {
        return rts.call != EnqueuedCall.NO_ENTRY
                && rts.key.present
                && rts.key.transport == TransportKind.CUDA_IPC
                && !p2p.contexts.isInternal(rts.context)
                && receive.enqueued == null
                && receive.bytes() > 0;
    }

    /**
     * Gets such a message whatever the scheme, since CUDA may keep the sender's launches behind its waiting stream. A buffer that
     * one copy on the GPU cannot fill gets it by way of scratch memory there.
     */
    private boolean getFromStream(RemoteKey key, long bytes) {
        if (payload.isContiguous() && payload.memory.onDevice()) {
            return get(key, bytes);
        }
        Memory scratch = p2p.devices.takeScratch(payload.memory, bytes);
        if (scratch == null) {
            return false;
        }
        ZeroCopyPath path = peer.pathFor(key, scratch);
        getTransport = key.transport;
        getting = path != null && path.copy(key.bytes, getRange.wrap(scratch, 0, bytes), false, () -> passOn(scratch));
        if (!getting) {
            p2p.devices.giveScratch(scratch);
        }
        return getting;
    }

    private void passOn(Memory scratch) {
        Completion passed = receive.hold();
        Operation copy = p2p.copy(Payload.of(getRange), payload);
        copy.reportTo(
                index -> {
                    copy.release();
                    p2p.devices.giveScratch(scratch);
                    passed.complete();
                },
                0);
        onGet();
    }

    /** Starts to copy the first {@code bytes} of the message ourselves. */
    private boolean get(RemoteKey key, long bytes) {
        // A message to self needs no key.
        Payload own = peer.peerClass == PeerClass.SELF ? p2p.sendIds.get(sendId).payload : null;
        if (own != null
                && !key.present
                && !own.memory.onDevice()
                && !DeviceContext.isBusy(own.memory)
                && !payload.memory.onDevice()) {
            own.pack(0, payload.view(0, bytes, getRange), 0, bytes);
            getTransport = TransportKind.SELF;
            getting = true;
            onGet();
            return true;
        }
        ZeroCopyPath path = peer.pathFor(key, payload.memory);
        getTransport = key.transport;
        getting = path != null && path.copy(key.bytes, payload.view(0, bytes, getRange), false, onGet);
        return getting;
    }

    private void onGet() {
        peer.queue.sendControl(Frames.FIN, sendId, 1);
        count(getTransport, getRange.size() < receive.bytes() ? Protocol.SPLIT : Protocol.GET);
        receive.settle(getRange.size());
    }

    private boolean askToPut(long position, long bytes) {
        ZeroCopyPath path = peer.pathToExpose(payload.memory);
        Registration open = path == null ? null : path.expose(payload.view(position, bytes, exposed), true);
        if (path == null || open == null) {
            return false;
        }
        registration = open;
        putTransport = peer.transportOf(path);
        sendCts(position, bytes, open.key());
        return true;
    }

    private boolean split(RemoteKey key, long bytes) {
        ZeroCopyPath path = peer.pathFor(key, payload.memory);
        long half = (bytes / 2) & -PAGE;
        if (path == null || !path.copiesParts() || half == 0 || !askToPut(half, bytes - half)) {
            return false;
        }
        if (!get(key, half)) {
            sendCts(0, half, SendQueue.NO_KEY);
        }
        return true;
    }

    /** Asks for a range: by a put through our key, or without one in frames. */
    private void sendCts(long position, long bytes, byte[] key) {
        if (asked == 0) {
            id = p2p.receiveIds.add(this);
        }
        asked += bytes;
        long[] header = p2p.outgoing;
        header[Frames.HEAD] = Frames.pair(Frames.CTS, sendId);
        header[Frames.VALUE] = Frames.pair(id, putTransport.ordinal());
        header[Frames.SIZE] = bytes;
        header[Frames.CTS_POSITION] = position;
        peer.queue.sendControl(header, Frames.CTS_WORDS, key);
    }

    private void came(long bytes) {
        asked -= bytes;
        if (asked == 0) {
            p2p.receiveIds.remove(id);
        }
    }

    /** Counts the message under the first scheme that is known to carry any of it. */
    private void count(TransportKind transport, Protocol protocol) {
        if (!counted) {
            counted = true;
            peer.count(false, receive.tag(), transport, protocol, receive.bytes());
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void requireFrom(Peer from) {
        Frames.require(from == peer, "it serves a receive from another rank");
    }
}

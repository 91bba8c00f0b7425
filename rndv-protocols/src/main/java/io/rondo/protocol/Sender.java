package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.Route;
import io.rondo.transport.Endpoint;
import io.rondo.transport.cudaipc.Devices;

/** The sending half of a rank: starts sends, and holds what they share. */
final class Sender {
    final Devices devices;
    final Handles<Offer> offers = new Handles<>();
    final GatheredSends gathered = new GatheredSends();
    final Pool<SendRequest> pool = new Pool<>(() -> new SendRequest(this));

    /** Rises with every frame of a message, so that a poll can tell whether sending advanced. */
    long framesSent;

    Sender(Devices devices) {
        this.devices = devices;
    }

    Operation send(Peer peer, Context context, int target, int tag, Payload data, boolean synchronous) {
        Route route = peer.route(MemoryPair.of(data.memory().kind(), peer.receivesOnDevice));
        if (!synchronous
                && peer.outbox.isClear()
                && isShort(peer, route, data)
                && writeShort(peer, context.idAt(target), context.rank(), tag, data)) {
            return peer.link.publishOrGather() ? gathered.add() : Finished.INSTANCE;
        }
        return pool.take().start(peer, route, context, target, tag, data, synchronous);
    }

    static boolean isEager(Peer peer, Route route, Payload data) {
        return data.bytes() < route.threshold() && !peer.pausedUs;
    }

    /** Whether a message is eager and can be written as one frame, here and now. */
    static boolean isShort(Peer peer, Route route, Payload data) {
        long bytes = data.bytes();
        return isEager(peer, route, data)
                && bytes <= Math.min(route.fragmentBytes(), peer.mostInFrame)
                && (!data.memory().onDevice() || bytes == 0);
    }

    /** Returns false if the link has no room. */
    boolean sendShort(Peer peer, int context, int source, int tag, Payload data) {
        boolean written = writeShort(peer, context, source, tag, data);
        if (written) {
            peer.link.publish();
        }
        return written;
    }

    /** Fills a frame, which the caller publishes. */
    private boolean writeShort(Peer peer, int context, int source, int tag, Payload data) {
        int bytes = (int) data.bytes();
        Endpoint link = peer.link;
        Memory frame = link.claim(Frames.HEADER + bytes);
        if (frame == null) {
            return false;
        }
        Frames.putHeader(frame, Frames.SHORT, context, Frames.pair(source, tag));
        fill(link, frame, Frames.HEADER, data, 0, bytes);
        peer.counters.sentEagerly(bytes);
        framesSent++;
        return true;
    }

    /** Copies part of the packed form of a payload in host memory into a claimed frame. */
    static void fill(Endpoint link, Memory frame, int frameOffset, Payload data, long position, int bytes) {
        if (data.isContiguous() && bytes > 0) {
            link.fill(frame, frameOffset, data.memory(), data.start() + position, bytes);
            return;
        }
        Memory draft = link.draft(bytes);
        if (draft == null) {
            data.pack(position, frame, frameOffset, bytes);
        } else {
            data.pack(position, draft, 0, bytes);
            link.fill(frame, frameOffset, draft, 0, bytes);
        }
    }
}

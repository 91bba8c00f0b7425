package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.Protocol;
import io.rondo.selection.ProtocolTable;
import io.rondo.selection.Route;
import io.rondo.staging.Devices;

/** The sending half of a rank: starts sends, and holds what they share. */
final class Sender {
    final Devices devices;
    final Handles<Send> offers = new Handles<>();
    final Pool<Send> pool = new Pool<>(() -> new Send(this));

    /** Rises with every frame of a message, so that a poll can tell whether sending advanced. */
    long framesSent;

    private final ProtocolTable table;

    Sender(Devices devices, ProtocolTable table) {
        this.devices = devices;
        this.table = table;
    }

    Operation send(Peer peer, Context context, int target, int tag, Payload data, boolean synchronous) {
        Route route = table.route(peer.peerClass, MemoryPair.of(data.memory().kind(), peer.receivesOnDevice));
        if (!synchronous
                && peer.outbox.isClear()
                && isShort(peer, route, data)
                && sendShort(peer, context.idAt(target), context.rank(), tag, data)) {
            return Finished.INSTANCE;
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
                && bytes <= route.fragmentBytes()
                && bytes <= peer.link.maxFrameBytes() - Frames.HEADER
                && (bytes == 0 || !data.memory().onDevice());
    }

    /** Returns false if the link has no room. */
    boolean sendShort(Peer peer, int context, int source, int tag, Payload data) {
        long bytes = data.bytes();
        Memory frame = peer.link.claim(Frames.HEADER + (int) bytes);
        if (frame == null) {
            return false;
        }
        data.pack(0, frame, Frames.HEADER, bytes);
        Frames.putHeader(frame, Frames.SHORT, context, Frames.pair(source, tag));
        peer.link.publish();
        peer.counters.sent(peer.peerClass.transport(), Protocol.EAGER, bytes);
        framesSent++;
        return true;
    }
}

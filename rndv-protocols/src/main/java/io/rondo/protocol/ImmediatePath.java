package io.rondo.protocol;

import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.FlightEvents;
import io.rondo.match.Wildcards;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.progress.RankLock;
import io.rondo.transport.Endpoint;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * The short way for a contiguous message of one frame: straight from the program's array or direct buffer into the
 * endpoint, and straight out of it again, in one native call each. It goes round the queues only when they hold nothing
 * that it could overtake. Where a method declines, it has done nothing, and the caller takes the general path; that is
 * also where bad arguments get their errors.
 *
 * <p>Every Java method that a message touches must be compiled, on the rank's own core, before a program reaches its speed.
 * That is why this class reads fields where the rest of the library would call, and why a test counts its calls.
 */
public final class ImmediatePath {
    /** What {@link #receive} returns if it has not received. */
    public static final long DECLINED = -1;

    private static final long LOWER_HALF = 0xFFFFFFFFL;

    /** False if a setting says so, and once the rank is shutting down. */
    boolean open;

    private final PointToPoint p2p;
    private final MatchingEngine matching;
    private final ProgressEngine progress;
    private final RankLock lock;

    ImmediatePath(PointToPoint p2p, boolean open) {
        this.p2p = p2p;
        this.open = open;
        matching = p2p.matching;
        progress = p2p.progress();
        lock = progress.lock;
    }

    /** Whether the immediate paths may be taken, those of collectives included. Ask with the lock held. */
    public boolean isOpen() {
        return open && !FlightEvents.isOn();
    }

    /** Sends the first bytes of a buffer in standard mode, and returns whether it did. Takes the lock itself. */
    public boolean send(Context context, int target, int tag, Object buffer, int bytes, ValueOrder order) {
        if ((target | tag) < 0 || target >= context.peers.length) {
            return false;
        }
        boolean leavesWork = false;
        lock.lock();
        try {
            if (!isOpen()) {
                return false;
            }
            Peer peer = p2p.peer(context.peers[target]);
            long head = (long) (context.peerIds[target] + context.offset) << Integer.SIZE
                    | Frames.EAGER_ONLY
                    | order.ordinal();
            long envelope = (long) tag << Integer.SIZE | context.rank;
            if (bytes > peer.immediateBytes
                    || peer.queue.busy
                    || !peer.endpoint.send(head, envelope, buffer, offsetIn(buffer), bytes)) {
                return false;
            }
            peer.counters[peer.eagerSent]++;
            peer.counters[peer.eagerSent + 1] += bytes;
            leavesWork = !peer.sharesMemory;
            if (++p2p.sendsSincePoll == PointToPoint.SENDS_PER_POLL) {
                leavesWork = true;
                p2p.pollAfterSends();
            }
            return true;
        } finally {
            unlock(leavesWork);
        }
    }

    /**
     * Waits a while for a message from one rank, and receives it if it is the next thing to arrive. Takes the lock itself.
     *
     * @return the tag in the upper half and the size in the lower, or {@link #DECLINED}
     */
    public long receive(Context context, int source, int tag, Object buffer, int room) {
        if (source < 0 || source >= context.peers.length || tag < Wildcards.ANY) {
            return DECLINED;
        }
        boolean leavesWork = false;
        lock.lock();
        try {
            int id = context.id + context.offset;
            if (!isOpen()
                    || (matching.posted.size() > 0
                            && (tag == Wildcards.ANY || matching.posted.find(id, source, tag) != null))
                    || (matching.unexpected.size() > 0 && matching.unexpected.find(id, source, tag) != null)) {
                return DECLINED;
            }
            Peer peer = p2p.peer(context.peers[source]);
            leavesWork = !peer.sharesMemory;
            return take(peer, id, source, tag, buffer, room);
        } finally {
            unlock(leavesWork);
        }
    }

    /** Posts a receive that {@link #finish} can serve; null if an argument is unfit. Needs the lock. */
    public @Nullable Operation post(Context context, int source, int tag, Object buffer, int room, ValueOrder order) {
        if (source < 0 || source >= context.peers.length || tag < Wildcards.ANY) {
            return null;
        }
        ReceiveRequest receive = matching.newReceive(context, source, tag);
        receive.plainBuffer = buffer;
        receive.room = room;
        receive.order = order;
        return matching.post(receive, context.id + context.offset, source, tag);
    }

    /** Waits a while for the message of a posted receive, and returns whether that is now done. Needs the lock. */
    @SuppressWarnings("ReferenceEquality")
    public boolean finish(Operation operation) {
        if (!(operation instanceof ReceiveRequest receive) || receive.plainBuffer == null || !isOpen()) {
            return false;
        }
        int id = receive.context.id + receive.context.offset;
        int source = receive.source();
        int tag = receive.tag();
        // It must be the earliest receive that accepts the message, whichever that turns out to be.
        if (matching.posted.find(id, source, tag) != receive || (tag == Wildcards.ANY && matching.posted.size() > 1)) {
            return false;
        }
        Peer peer = p2p.peer(receive.context.peers[source]);
        long found = take(peer, id, source, tag, receive.plainBuffer, (int) receive.room);
        if (found == DECLINED) {
            return false;
        }
        matching.posted.remove(receive.entry);
        receive.completeWith((int) (found >>> Integer.SIZE), found & LOWER_HALF);
        return true;
    }

    /** A sender's byte order other than the native one is a different header, and so is left to the general path. */
    private long take(Peer peer, int context, int source, int tag, Object buffer, int room) {
        if (peer.hintedDevice || p2p.inPoll) {
            return DECLINED;
        }
        long head = (long) context << Integer.SIZE | Frames.EAGER_ONLY;
        long envelope = (long) tag << Integer.SIZE | source;
        long mask = tag == Wildcards.ANY ? LOWER_HALF : -1;
        int limit = progress.nativeWaitMicros(p2p.onlyAwaitsFrames());
        long found =
                peer.endpoint.receive(head, envelope, mask, buffer, offsetIn(buffer), room, progress.spinMicros, limit);
        if (found < 0) {
            if (found == Endpoint.TIMED_OUT) {
                progress.waitedNatively(limit);
            }
            return DECLINED;
        }
        peer.counters[peer.eagerReceived]++;
        peer.counters[peer.eagerReceived + 1] += (int) found;
        return found;
    }

    /** Shared memory needs nothing more of us. UCX may have kept part of a frame, or taken in others. */
    private void unlock(boolean leavesWork) {
        if (leavesWork) {
            progress.exit();
        } else {
            lock.unlock();
        }
    }

    private static long offsetIn(Object buffer) {
        return buffer instanceof Buffer ? Endpoint.WHOLE_BUFFER : 0;
    }
}

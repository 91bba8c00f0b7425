package io.rondo.protocol;

import io.rondo.transport.Endpoint;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;

/**
 * What waits to go to one peer because its endpoint had no room. Messages leave in the order they were sent, whatever
 * their protocols, which is all that keeps them from overtaking.
 */
final class SendQueue {
    static final byte[] NO_KEY = {};

    final ArrayDeque<SendRequest> messages = new ArrayDeque<>(1);

    private final PointToPoint p2p;
    private final Endpoint endpoint;
    private final ArrayDeque<Control> controls = new ArrayDeque<>(1);
    private final ArrayDeque<SendRequest> pipelines = new ArrayDeque<>(1);

    /** Whether anything waits, in which case the queue is in the backlog that every poll flushes. */
    private boolean busy;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Control(long[] header, byte[] key) {}

    SendQueue(PointToPoint p2p, Endpoint endpoint) {
        this.p2p = p2p;
        this.endpoint = endpoint;
    }

    void add(SendRequest message) {
        if (!messages.isEmpty() || !message.sendEnvelope()) {
            messages.addLast(message);
            joinBacklog();
        }
    }

    /** Queues a send whose receiver has asked for DATA frames. */
    void addPipeline(SendRequest message) {
        pipelines.addLast(message);
        joinBacklog();
    }

    /** Sends one of the frames that have only an id and a value. */
    void sendControl(int type, int id, long value) {
        long head = Frames.pair(type, id);
        if (!controls.isEmpty() || !endpoint.send(head, value, null, 0, 0)) {
            controls.addLast(new Control(new long[] {head, value}, NO_KEY));
            joinBacklog();
        }
    }

    /** Sends a frame that is no message. It never fails: if need be, a copy of the frame waits here. */
    void sendControl(long[] header, int words, byte[] key) {
        if (!controls.isEmpty() || !trySend(header, words, key)) {
            controls.addLast(new Control(Arrays.copyOf(header, words), key.clone()));
            joinBacklog();
        }
    }

    /** Sends a header and the bytes after it now, whatever waits. Returns false if there is no room. */
    boolean trySend(long[] header, int words, byte[] key) {
        // Put together here, since each access to a claimed frame would be a native call.
        ByteBuffer rest = p2p.afterShortHeader.clear();
        for (int word = Frames.SHORT_WORDS; word < words; word++) {
            rest.putLong(header[word]);
        }
        rest.put(key);
        boolean sent = endpoint.send(
                header[Frames.HEAD], header[Frames.VALUE], rest.array(), rest.arrayOffset(), rest.position());
        p2p.framesSent += sent ? 1 : 0;
        return sent;
    }

    /** Sends what there is room for, and returns whether that was all. Pipelines go last, since others wait for the rest. */
    boolean flush() {
        for (Control next; (next = controls.peekFirst()) != null; controls.removeFirst()) {
            if (!trySend(next.header, next.header.length, next.key)) {
                return false;
            }
        }
        while (!messages.isEmpty() && messages.getFirst().sendEnvelope()) {
            messages.removeFirst();
        }
        for (int left = pipelines.size(); left > 0; left--) {
            if (pipelines.getFirst().awaitsStream()) {
                pipelines.addLast(pipelines.removeFirst());
            } else if (pipelines.getFirst().sendAskedData()) {
                pipelines.removeFirst().settle();
            } else {
                break;
            }
        }
        busy = !(controls.isEmpty() && messages.isEmpty() && pipelines.isEmpty());
        return !busy;
    }

    boolean isBusy() {
        return busy;
    }

    /** Forgets what waits, since the peer has gone. */
    void clear() {
        controls.clear();
        messages.clear();
        pipelines.clear();
    }

    private void joinBacklog() {
        if (!busy) {
            busy = true;
            p2p.backlog.add(this);
        }
    }
}

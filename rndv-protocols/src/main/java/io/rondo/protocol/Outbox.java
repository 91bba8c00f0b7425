package io.rondo.protocol;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.Endpoint;
import java.util.ArrayDeque;
import java.util.List;

/**
 * What waits to go to one peer because its link had no room. Messages leave in the order they were sent, whatever their
 * protocols, which is all that keeps them from overtaking.
 */
final class Outbox {
    private final Endpoint link;
    private final List<Outbox> waiting;
    private final ArrayDeque<Memory> controls = new ArrayDeque<>(1);
    private final ArrayDeque<SendRequest> messages = new ArrayDeque<>(1);
    private final ArrayDeque<Fragments> pipelines = new ArrayDeque<>(1);
    private boolean listed;
    private boolean controlInLink;

    /** Makes an outbox that puts itself on the {@code waiting} list when it needs to be flushed. */
    Outbox(Endpoint link, List<Outbox> waiting) {
        this.link = link;
        this.waiting = waiting;
    }

    /** Whether a new message would be the next to leave. */
    boolean isClear() {
        return messages.isEmpty();
    }

    int queued() {
        return messages.size();
    }

    void add(SendRequest message) {
        // An offer must not pass a waiting RETRACT, which may name an earlier offer by the same id.
        if (!messages.isEmpty() || !controls.isEmpty() || !message.emit()) {
            messages.addLast(message);
            enlist();
        }
    }

    void add(Fragments pipeline) {
        pipelines.addLast(pipeline);
        enlist();
    }

    /** Room for a frame that is no message. It never fails: if need be, the frame waits here in memory of its own. */
    Memory claimControl(int type, int id, int value, int bytes) {
        Memory frame = controls.isEmpty() ? link.claim(bytes) : null;
        controlInLink = frame != null;
        if (frame == null) {
            frame = Memory.allocate(bytes);
            controls.addLast(frame);
            enlist();
        }
        Frames.putHeader(frame, type, id, value);
        return frame;
    }

    void publishControl() {
        if (controlInLink) {
            link.publish();
        }
    }

    /** Sends one of the frames that have only an id and a value. */
    void signal(int type, int id, int value) {
        claimControl(type, id, value, Frames.HEADER);
        publishControl();
    }

    /** Sends what there is room for. Pipelines go last, since others wait for the small frames. */
    void flush() {
        while (!controls.isEmpty()) {
            Memory frame = link.claim((int) controls.getFirst().size());
            if (frame == null) {
                return;
            }
            Memory control = controls.removeFirst();
            HostCopy.copy(control, 0, frame, 0, frame.size());
            link.publish();
            control.free();
        }
        while (!messages.isEmpty() && messages.getFirst().emit()) {
            messages.removeFirst();
        }
        while (!pipelines.isEmpty() && pipelines.getFirst().emit()) {
            pipelines.removeFirst().finish();
        }
    }

    /** Returns whether nothing waits any more, in which case the caller takes this outbox off the list. */
    boolean delist() {
        listed = !(controls.isEmpty() && messages.isEmpty() && pipelines.isEmpty());
        return !listed;
    }

    List<SendRequest> messages() {
        return messages.stream().filter(message -> !message.isCancelled()).toList();
    }

    private void enlist() {
        if (!listed) {
            listed = true;
            waiting.add(this);
        }
    }
}

package io.rondo.transport.shm;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.Doorbell;
import io.rondo.transport.Endpoint;
import io.rondo.transport.ZeroCopyPath;
import io.rondo.transport.ring.RingWriter;
import org.jspecify.annotations.Nullable;

/** Frames to one rank of this node, through our ring in its mailbox. */
final class ShmEndpoint implements Endpoint {
    /** A draft must stay in the nearest caches. */
    private static final int DRAFT_BYTES = 32 << 10;

    private final RingWriter writer;
    private final int maxFrameBytes;
    private final Doorbell doorbell;
    private final @Nullable ZeroCopyPath path;
    private final WriteStyle style = new WriteStyle();
    private @Nullable Memory draft;

    ShmEndpoint(RingWriter writer, int maxFrameBytes, Doorbell doorbell, @Nullable ZeroCopyPath path) {
        this.writer = writer;
        this.maxFrameBytes = maxFrameBytes;
        this.doorbell = doorbell;
        this.path = path;
    }

    @Override
    public int maxFrameBytes() {
        return maxFrameBytes;
    }

    @Override
    public @Nullable Memory claim(int bytes) {
        return writer.claim(bytes);
    }

    @Override
    public void fill(Memory frame, int frameOffset, Memory from, long fromOffset, int bytes) {
        if (bytes < WriteStyle.SMALLEST_BYTES) {
            HostCopy.copy(from, fromOffset, frame, frameOffset, bytes);
        } else {
            style.copy(from, fromOffset, frame, frameOffset, bytes);
        }
    }

    @Override
    public @Nullable Memory draft(int bytes) {
        if (bytes < WriteStyle.SMALLEST_BYTES || bytes > DRAFT_BYTES || style.skipsFrame()) {
            return null;
        }
        if (draft == null) {
            draft = Memory.of(new byte[DRAFT_BYTES]);
        }
        return draft;
    }

    @Override
    public void publish() {
        writer.publish();
        doorbell.ring();
    }

    @Override
    public @Nullable ZeroCopyPath directPath() {
        return path;
    }

    /** Arranges to be woken for room that we lack. Returns false if that room has come already. */
    boolean prepareToSleep() {
        writer.askForRoom();
        return !writer.gainedRoom();
    }
}

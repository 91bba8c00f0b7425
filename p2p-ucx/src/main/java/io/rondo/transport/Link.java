package io.rondo.transport;

import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The way to a process of another job, which unlike one within a job comes and goes. Each side opens an <em>end</em> of its
 * own, and connects to the other's; neither sends before both have. While it is not connected it drops what it is given.
 */
public abstract class Link implements Endpoint {
    /** The length of what {@link #open} returns. */
    public static final int END_BYTES = 20;

    private static final int LEAST_FRAME_BYTES = 1024;

    public final int peer;
    public final TransportKind kind;

    private @Nullable Endpoint endpoint;
    private byte @Nullable [] ownEnd;

    protected Link(int peer, TransportKind kind) {
        this.peer = peer;
        this.kind = kind;
    }

    /** Opens our end unless it is open, and describes it for the peer. {@code siblings} is how many open together. */
    public final byte[] open(int siblings) {
        if (ownEnd == null) {
            ByteBuffer end = ByteBuffer.allocate(END_BYTES);
            openEnd(end, siblings);
            ownEnd = end.array();
        }
        return ownEnd;
    }

    /** Does nothing if it is connected. */
    public final void connect(ByteBuffer peerEnd, byte[] ucxAddress) {
        if (endpoint == null) {
            endpoint = connectTo(peerEnd, ucxAddress);
        }
    }

    public final boolean isConnected() {
        return endpoint != null;
    }

    /** Lets go of the peer's end. What is still on its way may be lost. */
    public final void disconnect() {
        if (endpoint != null) {
            endpoint = null;
            disconnectFromPeer();
        }
    }

    /** Gives everything back. The link can be opened again. */
    public final void close() {
        disconnect();
        if (ownEnd != null) {
            ownEnd = null;
            closeEnd();
        }
    }

    /** Whether the peer has closed its end or has died. The link must be connected, and asking may take a system call. */
    public abstract boolean hasPeerLeft();

    /** As {@link Transport#poll}, for a link whose frames no transport hands over. */
    public boolean poll(FrameHandler handler) {
        return false;
    }

    /** Returns false if such a link has news already; for later news the peer rings the doorbell. */
    public boolean prepareToSleep() {
        return true;
    }

    @Override
    public final int maxFrameBytes() {
        return endpoint == null ? LEAST_FRAME_BYTES : endpoint.maxFrameBytes();
    }

    @Override
    public final @Nullable Memory claim(int bytes) {
        return endpoint == null ? Memory.of(ByteBuffer.allocateDirect(bytes)) : endpoint.claim(bytes);
    }

    @Override
    public final void publish() {
        if (endpoint != null) {
            endpoint.publish();
        }
    }

    @Override
    public final boolean send(long head, long word, @Nullable Object array, long offset, int bytes) {
        return endpoint == null || endpoint.send(head, word, array, offset, bytes);
    }

    @Override
    public final long nativeHandle() {
        return endpoint == null ? 0 : endpoint.nativeHandle();
    }

    @Override
    public final @Nullable ZeroCopyPath zeroCopyPath() {
        return endpoint == null ? null : endpoint.zeroCopyPath();
    }

    /** Writes what the peer needs to connect. */
    protected abstract void openEnd(ByteBuffer description, int siblings);

    protected abstract Endpoint connectTo(ByteBuffer description, byte[] ucxAddress);

    protected abstract void disconnectFromPeer();

    protected abstract void closeEnd();
}

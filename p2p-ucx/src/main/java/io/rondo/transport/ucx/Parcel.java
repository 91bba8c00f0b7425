package io.rondo.transport.ucx;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;

/**
 * The short frames of a burst to one peer, gathered to leave as one message. A message costs a system call, or several
 * cache misses, and a further frame in it next to nothing.
 */
final class Parcel {
    /** A parcel leaves with this many frames, so that the peer has work while the next one fills. */
    private static final int MOST_FRAMES = 16;

    private static final int LARGEST_FRAME = 1200;

    /** Below the 8 KiB beyond which UCX's transports split a message. */
    private static final int BYTES = 8000;

    private final Memory memory = Memory.allocate(BYTES);
    private final int rank;
    private final UcxContext context;
    private final long registration;
    private long connection;
    private int number;
    private int bytes;
    private int frames;
    private boolean inFlight;

    Parcel(int rank, UcxContext context) {
        this.rank = rank;
        this.context = context;
        this.registration = context.register(memory);
    }

    static boolean suits(Memory frame) {
        return frame.size() <= LARGEST_FRAME;
    }

    boolean isOpen() {
        return frames > 0;
    }

    boolean isOpenFor(long peerConnection) {
        return isOpen() && connection == peerConnection;
    }

    /** Whether UCX is still reading the last one. */
    boolean isInFlight() {
        return inFlight;
    }

    void open(long peerConnection, int messageNumber) {
        connection = peerConnection;
        number = messageNumber;
        bytes = 0;
    }

    /** Returns whether there is room for another frame. */
    boolean add(Memory frame) {
        memory.putLong(bytes, frame.size());
        HostCopy.copy(frame, 0, memory, bytes + Long.BYTES, frame.size());
        bytes += Envelope.entryBytes(frame);
        return ++frames < MOST_FRAMES && bytes + Long.BYTES + LARGEST_FRAME + Envelope.MOST_BYTES <= BYTES;
    }

    /** Answers as {@link Ucp#sendFrame} does. */
    long send(long worker, long token) {
        frames = 0;
        int size = Envelope.write(memory, bytes, Envelope.PARCEL, rank, number);
        long result = Ucp.sendFrame(worker, connection, memory.address(), size, registration, token);
        inFlight = result > 0;
        return result;
    }

    void landed() {
        inFlight = false;
    }

    void free() {
        context.unregister(registration);
        memory.free();
    }
}

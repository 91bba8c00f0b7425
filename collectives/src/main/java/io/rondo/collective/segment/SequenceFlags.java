package io.rondo.collective.segment;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.os.NativeLibrary;
import io.rondo.transport.Doorbell;

/**
 * How the ranks of a {@link CollectiveSegment} pass data. A call goes through phases. In each, every rank writes data
 * and then a flag that holds the phase's sequence number and the call's signature. A few bytes lie in the flag's own
 * cache line, and more in a slot. A rank has several lines and slots, so it can run a little ahead of its readers.
 *
 * <p>By publishing a phase, a rank also says that it has finished reading all earlier ones. That is how the others know
 * when a line or a slot may be written again. The layout is in {@code sequence_flags.h}.
 */
public final class SequenceFlags {
    /** As a source: every other rank. */
    public static final int EVERYONE = -1;

    public static final int ARRIVED = -1;
    public static final int WAITING = -2;
    private static final int NOT_ALL = -3;

    // Where the words of a flag line lie, relative to its data.
    private static final int SIGNATURE = -16;
    private static final int SIZE = -8;

    static {
        NativeLibrary.require();
    }

    /** What all offsets refer to. */
    public final Memory memory;

    /** The {@code struct view}, for native code that runs a whole call. */
    public final long view;

    SequenceFlags(Memory memory, int rank, int slotBytes, Doorbell[] doorbells) {
        this.memory = memory;
        this.view = open(memory.address(), rank, doorbells.length, slotBytes);
        if (view == 0) {
            throw ErrorClass.NO_MEM.error("cannot allocate the state of a shared collective segment");
        }
        for (int peer = 0; peer < doorbells.length; peer++) {
            connect(view, peer, doorbells[peer].wordAddress(), doorbells[peer].pipe());
        }
    }

    /** Where to write so many bytes for a call's next phase; negative while a rank may still read what lies there. */
    public long reserve(long call, int bytes) {
        return reserve(view, call, bytes);
    }

    /** Publishes the reserved phase. */
    public void publish(long signature, long size) {
        publish(view, signature, size);
    }

    /**
     * Looks for a source's flag of the phase that this rank published last.
     *
     * @return {@link #ARRIVED}, {@link #WAITING}, or a rank whose signature or size disagrees with ours
     */
    public int poll(int source) {
        return poll(view, source);
    }

    /** Where a rank's data of the phase that this one published last lies. */
    public long dataOf(int peer, int bytes) {
        return locate(view, peer, 0, bytes);
    }

    /**
     * Where a rank's slot of an earlier phase lies. All ranks may go on using it, even for writing, while they publish
     * no data; they must then all publish one more phase, and wait for it.
     */
    public long earlierSlot(int peer, int phasesAgo) {
        return locate(view, peer, phasesAgo, Integer.MAX_VALUE);
    }

    public long signatureOf(int peer) {
        return memory.getLong(dataOf(peer, 0) + SIGNATURE);
    }

    public long sizeOf(int peer) {
        return memory.getLong(dataOf(peer, 0) + SIZE);
    }

    /** Says that this rank has finished reading the phase that it published last. */
    public void finish() {
        finish(view);
    }

    /**
     * Announces that this rank has device buffers, and asks whether all have. A rank with host buffers announces nothing,
     * and is recognised by publishing its next phase.
     */
    public Answer allOnDevice(long call) {
        int result = askAllOnDevice(view, call);
        return result == ARRIVED ? Answer.YES : result == NOT_ALL ? Answer.NO : Answer.NOT_YET;
    }

    /** Whether the last wait was in {@link #reserve}, which may be for a rank that is still in an earlier call. */
    public boolean waitsForRoom() {
        return waitsForRoom(view);
    }

    /** Whether a rank has given up the call without publishing the phase that this one waits for. */
    public boolean hasLeft(int peer) {
        return hasLeft(view, peer);
    }

    /** Whether the last wait was for this rank, and still would be. */
    boolean isLate(int peer) {
        return isLate(view, peer);
    }

    void abandon(long call) {
        abandon(view, call);
    }

    void close() {
        close(view);
    }

    static native long segmentBytes(int ranks, int slotBytes);

    private static native long open(long segment, int rank, int ranks, int slotBytes);

    private static native void connect(long view, int peer, long doorbellWord, int doorbellPipe);

    private static native void close(long view);

    private static native long reserve(long view, long call, int bytes);

    private static native void publish(long view, long signature, long size);

    private static native int poll(long view, int source);

    private static native long locate(long view, int peer, int phasesAgo, int bytes);

    private static native void finish(long view);

    private static native void abandon(long view, long call);

    private static native int askAllOnDevice(long view, long call);

    private static native boolean waitsForRoom(long view);

    private static native boolean isLate(long view, int peer);

    private static native boolean hasLeft(long view, int peer);
}

package io.rondo.collective.segment;

import io.rondo.collective.segment.CollectiveSegment.Answer;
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

    static {
        NativeLibrary.require();
    }

    /** What all offsets refer to. */
    public final Memory memory;

    /** The {@code struct view}, which the native methods read from this field. */
    public final long view;

    SequenceFlags(Memory memory, int rank, int slotBytes, Doorbell[] doorbells) {
        this.memory = memory;
        this.view = open(memory.address(), rank, doorbells.length, slotBytes);
        if (view == 0) {
            throw ErrorClass.NO_MEM.error("cannot allocate the state of a shared collective segment");
        }
        for (int peer = 0; peer < doorbells.length; peer++) {
            connect(peer, doorbells[peer].wordAddress(), doorbells[peer].pipe);
        }
    }

    /** Where to write so many bytes for a call's next phase; negative while a rank may still read what lies there. */
    public native long reserve(long call, int bytes);

    /** Publishes the reserved phase. */
    public native void publish(long signature, long size);

    /**
     * Looks for a source's flag of the phase that this rank published last.
     *
     * @return {@link #ARRIVED}, {@link #WAITING}, or a rank whose signature or size disagrees with ours
     */
    public native int poll(int source);

    /** Where a rank's data of the phase that this one published last lies. */
    public native long dataOf(int peer, int bytes);

    /**
     * Where a rank's slot of an earlier phase lies. All ranks may go on using it, even for writing, while they publish
     * no data; they must then all publish one more phase, and wait for it.
     */
    public native long earlierSlot(int peer, int phasesAgo);

    public native long signatureOf(int peer);

    public native long sizeOf(int peer);

    /** Says that this rank has finished reading the phase that it published last. */
    public native void finish();

    /**
     * Announces that this rank has device buffers, and asks whether all have. A rank with host buffers announces nothing,
     * and is recognised by publishing its next phase.
     */
    public Answer allOnDevice(long call) {
        int result = askAllOnDevice(call);
        return result == ARRIVED ? Answer.YES : result == WAITING ? Answer.NOT_YET : Answer.NO;
    }

    /** Whether any rank has used this segment for a call, or for a later one. */
    public native boolean hasAnyBegun(long call);

    /** Whether any has got beyond the call's first phase. Unlike a beginning, that cannot stem from an earlier call's failure. */
    public native boolean hasAnyFinishedAPhase(long call);

    /** Whether the last wait was in {@link #reserve}, which may be for a rank that is still in an earlier call. */
    public native boolean waitsForRoom();

    /** Whether a rank has given up the call without publishing the phase that this one waits for. */
    public native boolean hasLeft(int peer);

    /** Whether the last wait was for this rank, and still would be. */
    native boolean isLate(int peer);

    native void abandon(long call);

    native void close();

    static native long segmentBytes(int ranks, int slotBytes);

    private static native long open(long segment, int rank, int ranks, int slotBytes);

    private native void connect(int peer, long doorbellWord, int doorbellPipe);

    private native int askAllOnDevice(long call);
}

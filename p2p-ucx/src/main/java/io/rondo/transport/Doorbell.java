package io.rondo.transport;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.os.Linux;
import java.nio.ByteBuffer;

/**
 * How the ranks of a node wake one that sleeps. A word of shared memory says whether it does, so that ringing an awake
 * rank costs a fence and a cached read. The sleep itself is on a pipe, which unlike a futex can be awaited together with
 * UCX. A sleeper looks for news once more after {@link #announceSleep}, so none is missed.
 *
 * <p>Every rank of a node maps this segment whatever the transport, so it also holds the other words that a rank shares.
 */
public final class Doorbell implements AutoCloseable {
    private static final int PAGE = 4096;
    private static final int OUTCOME_BYTES = 8 << 20;
    private static final int ASSIST_BYTES = 1 << 20;
    private static final int DIRECTORY_OFFSET = PAGE + OUTCOME_BYTES + ASSIST_BYTES;

    /** Takes memory only as far as it is used. */
    private static final int SEGMENT_BYTES = DIRECTORY_OFFSET + (1 << 20);

    static final int ADDRESS_BYTES = 2 * FileHandle.BYTES;

    private static final long AWAKE = 0;
    private static final long ASLEEP = 1;

    private final SharedSegment segment;
    public final int pipe;

    private Doorbell(SharedSegment segment, int pipe) {
        this.segment = segment;

        this.pipe = pipe;
    }

    /** Makes this rank's own doorbell. */
    public static Doorbell create() {
        return new Doorbell(
                SharedSegment.create(SEGMENT_BYTES), (int) Linux.require(Linux.createPipe(), "create a pipe"));
    }

    /** Opens another rank's doorbell from its {@link #address}. */
    static Doorbell open(byte[] address) {
        ByteBuffer in = ByteBuffer.wrap(address);
        return new Doorbell(
                SharedSegment.open(FileHandle.read(in), SEGMENT_BYTES),
                FileHandle.read(in).open());
    }

    public byte[] address() {
        ByteBuffer out = segment.handle.write(ByteBuffer.allocate(ADDRESS_BYTES));
        return FileHandle.of(pipe).write(out).array();
    }

    /** With {@link #pipe}, the {@code struct doorbell} by which native code rings. */
    public long wordAddress() {
        return segment.memory.address();
    }

    /** Spare room, zeros at first, where the owner can post what the node's ranks cannot learn at start-up. */
    public Memory spareRoom() {
        return segment.memory.slice(PAGE / 2, PAGE / 2);
    }

    /** Words, zeros at first, in which the owner and a receiver settle whether a send was cancelled or matched first. */
    public Memory sendOutcomes() {
        return segment.memory.slice(PAGE, OUTCOME_BYTES);
    }

    /** The {@code struct assist} of {@code window.h}, through which peers offer the owner their accesses to its windows. */
    public Memory assistRoom() {
        return segment.memory.slice(PAGE + OUTCOME_BYTES, ASSIST_BYTES);
    }

    /** Where the owner posts the address of its mailbox. */
    public Memory mailboxAddress() {
        return segment.memory.slice(PAGE / 8, PAGE / 8);
    }

    /** Where a node's first rank lists the {@link #address} of the rank at a position on the node. */
    Memory directoryEntry(int localIndex) {
        return segment.memory.slice(DIRECTORY_OFFSET + (long) localIndex * ADDRESS_BYTES, ADDRESS_BYTES);
    }

    /** True for the first rank that asks, so that a node's ranks do not all give the same notice. */
    public boolean isFirstToAsk() {
        return segment.memory.compareAndSetLong(PAGE / 4, 0, 1);
    }

    /** Wakes the owner if it sleeps. Call it after writing what the owner waits for. */
    public void ring() {
        Linux.ringDoorbell(wordAddress(), pipe);
    }

    /** Asks to be woken from now on, and returns the descriptor to sleep on. */
    public int announceSleep() {
        segment.memory.compareAndSetLong(0, AWAKE, ASLEEP);
        return pipe;
    }

    public void announceAwake() {
        segment.memory.putLong(0, AWAKE);
    }

    /** Forgets past rings, after the descriptor was found readable. */
    public void silence() {
        Linux.drainPipe(pipe);
    }

    @Override
    public void close() {
        segment.close();
        Linux.close(pipe);
    }
}

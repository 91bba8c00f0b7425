package io.rondo.transport;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.memory.SharedWords;
import io.rondo.os.FileHandle;
import io.rondo.os.Linux;
import java.nio.ByteBuffer;

/**
 * How the ranks of a node wake one that sleeps. A word of shared memory says whether it does, so that ringing an awake
 * rank costs one cached read. The sleep itself is on a pipe, which unlike a futex can be awaited together with UCX.
 *
 * <p>Ringing does not fence between writing the news and reading the word, since that would cost every message. The
 * sleeper makes up for it: it looks for news once more after {@link #announceSleep}, and its first sleep is short.
 */
public final class Doorbell implements AutoCloseable {
    private static final int SEGMENT_BYTES = 4096;
    private static final long AWAKE = 0;
    private static final long ASLEEP = 1;

    private final SharedSegment segment;
    private final SharedWords words;
    private final int pipe;

    private Doorbell(SharedSegment segment, int pipe) {
        this.segment = segment;
        this.words = new SharedWords(segment.memory());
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
        ByteBuffer out = segment.handle().write(ByteBuffer.allocate(2 * FileHandle.BYTES));
        return FileHandle.of(pipe).write(out).array();
    }

    /** Spare room, zeros at first, where the owner can post what the node's ranks cannot learn at start-up. */
    public Memory noticeboard() {
        return segment.memory().slice(SEGMENT_BYTES / 2, SEGMENT_BYTES / 2);
    }

    /** Wakes the owner if it sleeps. Call it after writing what the owner waits for. */
    public void ring() {
        if (words.acquire(0) == ASLEEP && words.compareAndSet(0, ASLEEP, AWAKE)) {
            Linux.signalPipe(pipe);
        }
    }

    /** Asks to be woken from now on, and returns the descriptor to sleep on. */
    public int announceSleep() {
        words.compareAndSet(0, AWAKE, ASLEEP);
        return pipe;
    }

    public void announceAwake() {
        words.release(0, AWAKE);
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

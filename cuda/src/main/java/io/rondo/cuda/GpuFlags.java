package io.rondo.cuda;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;

/**
 * The words through which a GPU says how far the work of one context has come. They lie in shared memory, so every rank
 * of the node can follow it with plain reads, whatever the rank that drives it is doing.
 *
 * <p>One word counts the launches of the {@link CopyStream}. The others stand for <em>events</em>, which as in CUDA mark a
 * point in one of the application's streams. Event {@code n} has occurred once its stream has written
 * {@code n / EVENT_WORDS} to word {@code n % EVENT_WORDS}; so {@link #NO_EVENT} always has.
 */
public final class GpuFlags implements AutoCloseable {
    public static final long NO_EVENT = 0;

    static final int EVENT_WORDS = 1 << 14;
    static final long LAUNCH_OFFSET = 0;
    private static final long EVENTS_OFFSET = 4096;
    private static final long BYTES = EVENTS_OFFSET + EVENT_WORDS * Long.BYTES;

    private final SharedSegment segment;
    private final Memory words;

    private GpuFlags(SharedSegment segment) {
        this.segment = segment;
        this.words = segment.memory();
    }

    static GpuFlags create() {
        return new GpuFlags(SharedSegment.create(BYTES));
    }

    /** Opens another rank's flags. */
    public static GpuFlags open(FileHandle handle) {
        return new GpuFlags(SharedSegment.open(handle, BYTES));
    }

    public FileHandle handle() {
        return segment.handle();
    }

    /** The number of the latest launch that has ended; all earlier ones have too. */
    public long lastFinishedLaunch() {
        return words.getLongAcquire(LAUNCH_OFFSET);
    }

    public boolean hasOccurred(long event) {
        return event == NO_EVENT || words.getLongAcquire(offsetOf(event)) >= event / EVENT_WORDS;
    }

    @Override
    public void close() {
        segment.close();
    }

    Memory memory() {
        return words;
    }

    static long offsetOf(long event) {
        return EVENTS_OFFSET + event % EVENT_WORDS * Long.BYTES;
    }
}

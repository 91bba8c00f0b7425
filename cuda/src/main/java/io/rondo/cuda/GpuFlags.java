package io.rondo.cuda;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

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
    private static final long UUID_OFFSET = 2048;
    private static final long EVENTS_OFFSET = 4096;
    private static final long BYTES = EVENTS_OFFSET + EVENT_WORDS * Long.BYTES;

    final Memory words;
    private final SharedSegment segment;
    private @Nullable UUID gpu;

    /** Creates a context's flags, or opens another rank's if given their handle. */
    public GpuFlags(@Nullable FileHandle handle) {
        segment = handle == null ? SharedSegment.create(BYTES) : SharedSegment.open(handle, BYTES);
        words = segment.memory;
    }

    public FileHandle handle() {
        return segment.handle;
    }

    /** The GPU that writes them. */
    public UUID gpu() {
        if (gpu == null) {
            gpu = new UUID(words.getLong(UUID_OFFSET), words.getLong(UUID_OFFSET + Long.BYTES));
        }
        return gpu;
    }

    /** The number of the latest launch that has ended; all earlier ones have too. */
    public long lastFinishedLaunch() {
        return words.getLong(LAUNCH_OFFSET);
    }

    public boolean hasOccurred(long event) {
        return event == NO_EVENT || words.getLong(offsetOf(event)) >= valueOf(event);
    }

    @Override
    public void close() {
        segment.close();
    }

    void setGpu(UUID uuid) {
        words.putLong(UUID_OFFSET, uuid.getMostSignificantBits());
        words.putLong(UUID_OFFSET + Long.BYTES, uuid.getLeastSignificantBits());
    }

    static long valueOf(long event) {
        return event / EVENT_WORDS;
    }

    static long offsetOf(long event) {
        return EVENTS_OFFSET + event % EVENT_WORDS * Long.BYTES;
    }
}

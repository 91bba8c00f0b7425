package io.rondo.cuda;

import io.rondo.datatype.Payload;
import io.rondo.memory.Completion;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.memory.SharedSegment;
import java.util.ArrayDeque;
import java.util.Arrays;

/**
 * The pinned memory through which one context's payloads reach the host and back, in chunks. It is shared memory, so that
 * a rank which runs this one's copies can reach it too.
 *
 * <p>A chunk that waits for a peer may do so for ever. Such chunks may not use up the last {@link #RESERVE}, and take
 * ordinary memory instead. So whoever needs a pinned chunk waits for the GPU alone.
 */
public final class StagingPool {
    public static final int CHUNK_BYTES = 128 << 10;
    public static final int CHUNKS = 128;
    private static final int RESERVE = CHUNKS / 4;

    /** The GPU starts on this much while the processor works on the next. */
    private static final int BYTES_PER_LAUNCH = 512 << 10;

    /** Another rank that may run a copy in this one's place. */
    public interface Offloader {
        /** Starts to copy between a device span and a place in a pool; false if the caller is to do it. */
        boolean tryOffload(Memory device, StagingPool pool, long offset, boolean toDevice, Completion done);
    }

    /** Part of the packed form of a payload, in a chunk of the pool or else in ordinary memory. */
    static final class Chunk {
        private static final int UNPINNED = -1;

        final long position;
        final int bytes;
        Memory memory;
        boolean arrived;
        private int index;

        private Chunk(long position, int bytes, Memory memory, int index) {
            this.position = position;
            this.bytes = bytes;
            this.memory = memory;
            this.index = index;
        }

        boolean isPinned() {
            return index != UNPINNED;
        }
    }

    private final GpuContext gpu;
    private final Offloader offloader;
    public final SharedSegment segment = SharedSegment.create((long) CHUNKS * CHUNK_BYTES);
    private final Memory onDevice;

    private final int[] free = new int[CHUNKS];
    private int freeCount = CHUNKS;
    private final Memory span = new Memory();
    private long unlaunchedBytes;

    /** The uploads with chunks that wait for their buffer's stream, or for pinned memory. */
    private final ArrayDeque<Upload> delayed = new ArrayDeque<>();

    StagingPool(GpuContext gpu, Offloader offloader) {
        this.gpu = gpu;
        this.offloader = offloader;
        Memory all = segment.memory;
        this.onDevice =
                new Memory().wrapAddress(MemoryKind.DEVICE, gpu.driver.register(gpu.context, all), all.size(), null);
        Arrays.setAll(free, i -> i);
    }

    /** Where this context's kernels reach a place in the segment. */
    public long addressOf(long offset) {
        return onDevice.address() + offset;
    }

    boolean poll() {
        boolean any = false;
        for (int left = delayed.size(); left > 0; left--) {
            any |= delayed.removeFirst().resume();
        }
        return any;
    }

    boolean isPending() {
        return !delayed.isEmpty();
    }

    void close() {
        gpu.unpin(segment.memory);
        segment.close();
    }

    void delay(Upload upload) {
        delayed.addLast(upload);
    }

    boolean hasAny() {
        return freeCount > 0;
    }

    boolean hasSpare() {
        return freeCount > RESERVE;
    }

    /** A chunk for the bytes of a payload from a position on, as many as fit and lie before the end. */
    Chunk take(long position, long end, boolean pin) {
        int bytes = (int) Math.min(end - position, CHUNK_BYTES);
        int index = pin ? free[--freeCount] : Chunk.UNPINNED;
        Memory memory = pin ? segment.memory.slice((long) index * CHUNK_BYTES, bytes) : Memory.allocate(bytes);
        return new Chunk(position, bytes, memory, index);
    }

    /** Moves a chunk's contents from pinned to ordinary memory, or the other way. */
    void relocate(Chunk chunk) {
        Chunk other = take(0, chunk.bytes, !chunk.isPinned());
        HostCopy.copy(chunk.memory, 0, other.memory, 0, chunk.bytes);
        give(chunk);
        chunk.memory = other.memory;
        chunk.index = other.index;
    }

    void give(Chunk chunk) {
        if (chunk.isPinned()) {
            free[freeCount++] = chunk.index;
        } else {
            chunk.memory.free();
        }
    }

    /** Has the GPU unpack a pinned chunk into a payload that is ready, or else pack it from there. */
    void copy(Payload payload, Chunk chunk, boolean toDevice, Completion done) {
        long offset = (long) chunk.index * CHUNK_BYTES;
        if (payload.isContiguous()
                && offloader.tryOffload(
                        payload.view(chunk.position, chunk.bytes, span), this, offset, toDevice, done)) {
            return;
        }
        CopyStream stream = gpu.copyStream;
        if (toDevice) {
            payload.unpack(chunk.position, onDevice, offset, chunk.bytes, stream);
        } else {
            payload.pack(chunk.position, onDevice, offset, chunk.bytes, stream);
        }
        stream.whenDone(done);
        unlaunchedBytes += chunk.bytes;
        if (unlaunchedBytes >= BYTES_PER_LAUNCH) {
            unlaunchedBytes = 0;
            stream.flush();
        }
    }
}

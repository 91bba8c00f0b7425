package io.rondo.cuda;

import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The pinned chunks that {@link Download}s read ahead into. */
public final class ChunkPool {
    public static final int CHUNK_BYTES = 128 << 10;
    public static final int CHUNKS = 128;

    /** Pinned memory and what it is being filled with. */
    static final class Chunk {
        final Memory memory;
        int bytes;
        long ticket;

        Chunk(Memory memory) {
            this.memory = memory;
        }
    }

    private final GpuContext gpu;
    private final Memory slab;
    private final Memory reserve;
    private final ArrayDeque<Chunk> free = new ArrayDeque<>();
    private final ArrayDeque<Download> spare = new ArrayDeque<>();

    ChunkPool(GpuContext gpu) {
        this.gpu = gpu;
        slab = gpu.allocate(MemoryKind.PINNED, (CHUNKS + 1L) * CHUNK_BYTES);
        reserve = slab.slice((long) CHUNKS * CHUNK_BYTES, CHUNK_BYTES);
        for (long i = 0; i < CHUNKS; i++) {
            free.addLast(new Chunk(slab.slice(i * CHUNK_BYTES, CHUNK_BYTES)));
        }
    }

    Download newDownload() {
        return spare.isEmpty() ? new Download(this, gpu.copyStream()) : spare.removeLast();
    }

    void recycle(Download download) {
        spare.addLast(download);
    }

    @Nullable
    Chunk take() {
        return free.pollLast();
    }

    void give(Chunk chunk) {
        free.addLast(chunk);
    }

    /** A chunk's worth that nobody keeps beyond one call, so it is there however many downloads are stalled. */
    Memory reserve() {
        return reserve;
    }

    void close() {
        gpu.free(slab);
    }
}

package io.rondo.cuda;

import io.rondo.cuda.StagingPool.Chunk;
import io.rondo.datatype.Payload;
import io.rondo.memory.Completion;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Packed bytes on their way into a device payload. They are always accepted: while the buffer's stream is busy or the GPU
 * lags behind, they wait in ordinary memory.
 */
public final class Upload {
    private final StagingPool pool;
    private final Payload payload = new Payload();
    private final DeviceRegion region;
    private final long bytes;
    private final ArrayDeque<Chunk> waiting = new ArrayDeque<>(0);
    private @Nullable Chunk filling;
    private long written;
    private long arrived;
    private @Nullable Completion done;

    /** Prepares to fill the first {@code bytes} of the packed form. */
    public Upload(StagingPool pool, Payload target, long bytes) {
        this.pool = pool;
        this.region = DeviceRegion.of(target.memory);
        this.bytes = bytes;
        payload.set(target);
    }

    /** Takes the next bytes. */
    public void put(Memory from, long fromOffset, long length) {
        for (long copied = 0; copied < length; ) {
            Chunk chunk = filling != null ? filling : pool.take(written, bytes, pool.hasSpare() && region.isReady());
            long room = chunk.position + chunk.bytes - written;
            long piece = Math.min(length - copied, room);
            HostCopy.copy(from, fromOffset + copied, chunk.memory, written - chunk.position, piece);
            copied += piece;
            written += piece;
            filling = piece < room ? chunk : null;
            if (piece == room) {
                submit(chunk);
            }
        }
    }

    /** Called right after the last bytes; completes when all are on the device. */
    public void finish(Completion whenDone) {
        done = whenDone;
        completeIfArrived();
    }

    /** Passes on the waiting chunks that can go now, and returns whether there were any. */
    boolean resume() {
        int before = waiting.size();
        while (!waiting.isEmpty() && pool.hasAny() && region.isReady()) {
            pool.relocate(waiting.getFirst());
            submit(waiting.removeFirst());
        }
        if (!waiting.isEmpty()) {
            pool.delay(this);
        }
        return waiting.size() < before;
    }

    private void submit(Chunk chunk) {
        if (chunk.isPinned()) {
            pool.copy(payload, chunk, true, () -> arrive(chunk));
            return;
        }
        if (waiting.isEmpty()) {
            pool.delay(this);
        }
        waiting.addLast(chunk);
    }

    private void completeIfArrived() {
        if (done != null && arrived == bytes) {
            done.complete();
        }
    }

    private void arrive(Chunk chunk) {
        arrived += chunk.bytes;
        pool.give(chunk);
        completeIfArrived();
    }
}

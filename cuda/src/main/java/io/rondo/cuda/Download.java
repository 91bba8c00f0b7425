package io.rondo.cuda;

import io.rondo.cuda.ChunkPool.Chunk;
import io.rondo.datatype.Payload;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.util.ArrayDeque;

/**
 * A device payload on its way to the host. The GPU packs it into pinned chunks ahead of the taker. Downloads whose peers
 * are slow may hold all the chunks; one that finds none does not wait for them, but fetches each piece as it is taken.
 */
public final class Download {
    private static final int MOST_AHEAD = 16;

    private final ChunkPool pool;
    private final CopyStream copyStream;
    private final Payload payload = new Payload();
    private final ArrayDeque<Chunk> ahead = new ArrayDeque<>();
    private long bytes;
    private long fetched;
    private long taken;

    /** How much of the first chunk was taken. */
    private int used;

    Download(ChunkPool pool, CopyStream copyStream) {
        this.pool = pool;
        this.copyStream = copyStream;
    }

    /** Fetches only a little, since the download may stand in a long queue. */
    Download start(Payload source, long length) {
        payload.set(source);
        bytes = length;
        fetched = 0;
        taken = 0;
        if (isReady()) {
            fetch(1);
        }
        return this;
    }

    /** How many of the next bytes can be taken now. If none, polling the GPU will bring more. */
    public long available() {
        if (taken == bytes || !isReady()) {
            return 0;
        }
        // Refilling by halves makes few launches, and leaves the taker something to do meanwhile.
        if (fetched < bytes && ahead.size() <= MOST_AHEAD / 2) {
            fetch(MOST_AHEAD);
            copyStream.flush();
        }
        if (ahead.isEmpty()) {
            return Math.min(bytes - taken, ChunkPool.CHUNK_BYTES);
        }
        Chunk first = ahead.getFirst();
        return copyStream.isDone(first.ticket) ? first.bytes - used : 0;
    }

    /** Takes the next bytes, no more than are available. The last of them end the download. */
    public void take(Memory to, long toOffset, int length) {
        if (length == 0) {
            return;
        }
        if (ahead.isEmpty()) {
            takeAtOnce(to, toOffset, length);
        } else {
            takeFetched(to, toOffset, length);
        }
        taken += length;
        if (taken == bytes) {
            payload.clear();
            pool.recycle(this);
        }
    }

    /** Ends the download without the rest of its bytes. */
    public void abandon() {
        while (!ahead.isEmpty()) {
            pool.give(ahead.removeFirst());
        }
        used = 0;
        payload.clear();
        pool.recycle(this);
    }

    private boolean isReady() {
        return DeviceRegion.of(payload.memory()).isReady();
    }

    private void fetch(int mostAhead) {
        while (fetched < bytes && ahead.size() < mostAhead) {
            Chunk chunk = pool.take();
            if (chunk == null) {
                return;
            }
            chunk.bytes = (int) Math.min(bytes - fetched, ChunkPool.CHUNK_BYTES);
            payload.pack(fetched, chunk.memory, 0, chunk.bytes, copyStream);
            chunk.ticket = copyStream.ticket();
            fetched += chunk.bytes;
            ahead.addLast(chunk);
        }
    }

    private void takeFetched(Memory to, long toOffset, int length) {
        Chunk first = ahead.getFirst();
        HostCopy.copy(first.memory, used, to, toOffset, length);
        used += length;
        if (used == first.bytes) {
            used = 0;
            pool.give(ahead.removeFirst());
        }
    }

    private void takeAtOnce(Memory to, long toOffset, int length) {
        payload.pack(taken, pool.reserve(), 0, length, copyStream);
        copyStream.drain();
        HostCopy.copy(pool.reserve(), 0, to, toOffset, length);
        fetched += length;
    }
}

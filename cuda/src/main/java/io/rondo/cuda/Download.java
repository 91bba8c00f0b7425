package io.rondo.cuda;

import io.rondo.cuda.StagingPool.Chunk;
import io.rondo.datatype.Payload;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.util.ArrayDeque;

/** A device payload on its way to the host. The GPU packs it into chunks ahead of the taker. */
public final class Download {
    private static final int MOST_AHEAD = 16;

    private final StagingPool pool;
    private final Payload payload = new Payload();
    private final DeviceRegion region;
    private final long bytes;
    private final ArrayDeque<Chunk> ahead = new ArrayDeque<>(1);
    private long fetched;
    private long taken;
    private boolean abandoned;

    /** Starts on the first {@code bytes} of the packed form: on one chunk only, since it may stand in a long queue. */
    public Download(StagingPool pool, Payload source, long bytes) {
        this.pool = pool;
        this.region = DeviceRegion.of(source.memory);
        this.bytes = bytes;
        payload.set(source);
        fetch(1);
    }

    /** How many of the next bytes can be taken now. If none, polling the GPU will bring more. */
    public long available() {
        // Refilling by halves makes few launches, and leaves the taker something to do meanwhile.
        if (fetched < bytes && ahead.size() <= MOST_AHEAD / 2) {
            fetch(MOST_AHEAD);
        }
        Chunk first = ahead.peekFirst();
        return first != null && first.arrived ? first.position + first.bytes - taken : 0;
    }

    /** Takes the next bytes, no more than are available. The last of them end the download. */
    public void take(Memory to, long toOffset, int length) {
        if (length > 0) {
            Chunk first = ahead.getFirst();
            HostCopy.copy(first.memory, taken - first.position, to, toOffset, length);
            taken += length;
            if (taken == first.position + first.bytes) {
                pool.give(ahead.removeFirst());
            }
        }
    }

    /** Ends the download without the rest of its bytes. */
    public void abandon() {
        abandoned = true;
        for (Chunk chunk : ahead) {
            if (chunk.arrived) {
                pool.give(chunk);
            }
        }
        ahead.clear();
    }

    private void fetch(int mostAhead) {
        while (fetched < bytes
                && ahead.size() < mostAhead
                && (ahead.isEmpty() ? pool.hasAny() : pool.hasSpare())
                && region.isReady()) {
            Chunk chunk = pool.take(fetched, bytes, true);
            fetched += chunk.bytes;
            ahead.addLast(chunk);
            pool.copy(payload, chunk, false, () -> arrive(chunk));
        }
    }

    private void arrive(Chunk chunk) {
        chunk.arrived = true;
        if (abandoned) {
            pool.give(chunk);
        } else if (!pool.hasSpare()) {
            pool.relocate(chunk);
        }
    }
}

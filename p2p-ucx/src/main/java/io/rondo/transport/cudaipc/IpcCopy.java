package io.rondo.transport.cudaipc;

import io.rondo.cuda.CopyStream;
import io.rondo.cuda.DeviceRegion;
import io.rondo.memory.Completion;
import java.util.ArrayDeque;

/** One copy between a span of this rank's and a place that a key names, until it is launched here or has ended elsewhere. */
@SuppressWarnings("NullAway.Init") // A pooled copy is set up by its taker.
final class IpcCopy {
    /** Acquired in the cache, which is that of the span's context. */
    final IpcKey remote = new IpcKey();

    MappingCache cache;
    Completion done;

    // The span.
    DeviceRegion region;
    long address;
    long bytes;
    boolean isSource;

    /** Where the span's allocation is in the {@link ExportTable}, for a copy that is offloaded. */
    int slot;

    private final ArrayDeque<IpcCopy> pool;

    IpcCopy(ArrayDeque<IpcCopy> pool) {
        this.pool = pool;
    }

    /** Adds it to this rank's next launch. */
    void run() {
        CopyStream stream = cache.stream;
        stream.copy(isSource ? address : remote.mappedAddress, isSource ? remote.mappedAddress : address, bytes);
        stream.whenDone(done);
        recycle();
    }

    /** Ends a copy that another rank has run. */
    void finish() {
        recycle();
        done.complete();
    }

    void recycle() {
        cache.release(remote);
        pool.addLast(this);
    }
}

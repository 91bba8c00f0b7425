package io.rondo.transport.cudaipc;

import io.rondo.cuda.CopyStream;
import io.rondo.cuda.DeviceRegion;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One copy between a span of this rank's and a place that a key names, until it is launched here or has ended elsewhere. */
final class IpcCopy {
    /** Acquired in the context of the local span. */
    final IpcKey remote = new IpcKey();

    final Memory local = new Memory();

    /** Where the local span's allocation is in the {@link ExportTable}, for a copy that is offloaded. */
    int localSlot;

    /** Whether the local span is the source. */
    boolean outward;

    private final ArrayDeque<IpcCopy> pool;
    private @Nullable MappingCache cache;
    private @Nullable Completion done;

    IpcCopy(ArrayDeque<IpcCopy> pool) {
        this.pool = pool;
    }

    IpcCopy prepare(MappingCache in, Memory span, boolean fromSpan, Completion whenDone) {
        cache = in;
        local.wrap(span);
        outward = fromSpan;
        done = whenDone;
        return this;
    }

    MappingCache cache() {
        return Objects.requireNonNull(cache);
    }

    DeviceRegion region() {
        return DeviceRegion.of(local);
    }

    /** Adds it to this rank's next launch. */
    void run() {
        CopyStream stream = cache().gpu.copyStream();
        long here = local.address();
        stream.copy(outward ? here : remote.mappedAddress, outward ? remote.mappedAddress : here, local.size());
        stream.whenDone(Objects.requireNonNull(done));
        recycle();
    }

    /** Ends a copy that another rank has run. */
    void finish() {
        Completion whenDone = Objects.requireNonNull(done);
        recycle();
        whenDone.complete();
    }

    void recycle() {
        cache().release(remote);
        done = null;
        pool.addLast(this);
    }
}

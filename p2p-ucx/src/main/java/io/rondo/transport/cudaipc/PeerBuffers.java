package io.rondo.transport.cudaipc;

import io.rondo.cuda.GpuContext;
import io.rondo.memory.Memory;
import java.util.ArrayList;
import java.util.List;

/**
 * Views of the GPU buffers of several ranks, for a kernel that works on all of them at once. They come from the same
 * cache of mappings as those of messages. The owners must have waited for their earlier work on the buffers.
 */
public final class PeerBuffers {
    /** The room that {@link #publish} needs. */
    public static final int KEY_BYTES = IpcKey.BYTES;

    private final CudaIpc ipc;
    private final boolean delegates;
    private final IpcKey published = new IpcKey();
    private final List<IpcKey> opened = new ArrayList<>();
    private int used;

    PeerBuffers(CudaIpc ipc, boolean delegates) {
        this.ipc = ipc;
        this.delegates = delegates;
    }

    /** Whether this rank leaves its kernels to a lower rank on the same GPU. That is the quickest under MPS too. */
    public boolean delegates() {
        return delegates;
    }

    /** Writes the key by which the ranks of the node find one of this rank's spans; false if they cannot map it. */
    public boolean publish(Memory span, Memory to, long offset) {
        if (!span.onDevice()) {
            return false;
        }
        boolean exported = ipc.describe(span, published);
        published.write(to, offset);
        return exported;
    }

    /** The address at which a GPU reaches a published span until {@link #close}; 0 if it cannot. */
    public long open(GpuContext gpu, Memory from, long offset) {
        if (used == opened.size()) {
            opened.add(new IpcKey());
        }

        IpcKey key = opened.get(used++);
        key.read(from, offset);
        return ipc.cacheOf(gpu).acquire(key) ? key.mappedAddress : 0;
    }

    /** Gives up all that was opened for a GPU. Kernels that were launched on its copy stream may still be running. */
    public void close(GpuContext gpu) {
        while (used > 0) {
            ipc.cacheOf(gpu).release(opened.get(--used));
        }
    }
}

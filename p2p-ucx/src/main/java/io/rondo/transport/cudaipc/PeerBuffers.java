package io.rondo.transport.cudaipc;

import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.GpuContext;
import io.rondo.memory.HostCopy;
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
    private final int rank;
    private final boolean delegates;
    private final IpcKey key = new IpcKey();
    private final Memory keyBytes = Memory.of(key.bytes());
    private final List<IpcCopy.End> ends = new ArrayList<>();
    private int used;

    PeerBuffers(CudaIpc ipc, int rank, boolean delegates) {
        this.ipc = ipc;
        this.rank = rank;
        this.delegates = delegates;
    }

    /** Whether this rank leaves its kernels to a lower rank on the same GPU. */
    public boolean delegates() {
        return delegates;
    }

    /** Writes the key by which the ranks of the node find one of this rank's spans; false if they cannot map it. */
    public boolean publish(Memory span, Memory to, long offset) {
        if (!span.onDevice() || DeviceRegion.of(span).handle() == null) {
            return false;
        }
        key.describe(rank, span);
        HostCopy.copy(keyBytes, 0, to, offset, KEY_BYTES);
        return true;
    }

    /** The address at which a GPU reaches a published span until {@link #close}; 0 if it cannot. */
    public long open(GpuContext gpu, Memory from, long offset) {
        if (used == ends.size()) {
            ends.add(new IpcCopy.End());
        }
        IpcCopy.End end = ends.get(used++);
        HostCopy.copy(from, offset, keyBytes, 0, KEY_BYTES);
        return ipc.engineOf(gpu).reach(key, end) ? end.address : 0;
    }

    /** Gives up all that was opened for a GPU. */
    public void close(GpuContext gpu) {
        while (used > 0) {
            ipc.engineOf(gpu).release(ends.get(--used));
        }
    }
}

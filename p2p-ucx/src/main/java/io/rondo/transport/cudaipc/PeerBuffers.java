package io.rondo.transport.cudaipc;

import io.rondo.cuda.CopyStream;
import io.rondo.cuda.DeviceRegion;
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
    private final List<StandIn> standIns = new ArrayList<>();
    private final long[] words = new long[IpcKey.WORDS];
    private int used;
    private int copies;

    private record StandIn(MappingCache cache, Memory buffer, long address, long bytes, boolean written) {}

    PeerBuffers(CudaIpc ipc, boolean delegates) {
        this.ipc = ipc;
        this.delegates = delegates;
    }

    /** Whether this rank leaves its kernels to a lower rank on the same GPU. That is the quickest under MPS too. */
    public boolean delegates() {
        return delegates;
    }

    /**
     * Writes the key by which the ranks of the node find one of this rank's spans; false if they cannot. A span that they
     * cannot map gets a stand-in, which is filled from it unless it is to be {@code written}.
     */
    public boolean publish(Memory span, boolean written, Memory to, long offset) {
        if (!span.onDevice()) {
            return false;
        }
        if (!ipc.describe(span, published)) {
            MappingCache cache = ipc.cacheOf(DeviceRegion.of(span).gpu());
            Memory buffer = cache.takeStagingBuffer(span.size());
            if (buffer == null) {
                return false;
            }
            standIns.add(new StandIn(cache, buffer, span.address(), span.size(), written));
            ipc.describe(buffer, published);
            if (!written) {
                copy(cache.stream, span.address(), buffer.address(), span.size());
            }
        }
        published.write(words, 0);
        to.putLongs(offset, words, IpcKey.WORDS);
        return true;
    }

    /** Whether a stand-in is still being filled or copied back. */
    public boolean isCopying() {
        return copies > 0;
    }

    /** Starts to copy what the kernels wrote into stand-ins to where it belongs. */
    public void copyBack() {
        for (int i = 0; i < standIns.size(); i++) {
            StandIn each = standIns.get(i);
            if (each.written) {
                copy(each.cache.stream, each.buffer.address(), each.address, each.bytes);
            }
        }
    }

    /** Gives up the stand-ins, once nothing uses them. */
    public void unpublish() {
        while (!standIns.isEmpty()) {
            StandIn last = standIns.remove(standIns.size() - 1);
            last.cache.giveStagingBuffer(last.buffer);
        }
    }

    /** The address at which a GPU reaches a published span until {@link #close}; 0 if it cannot. */
    public long open(GpuContext gpu, Memory from, long offset) {
        if (used == opened.size()) {
            opened.add(new IpcKey());
        }
        IpcKey key = opened.get(used++);
        from.getLongs(offset, words, IpcKey.WORDS);
        key.read(words, 0);
        return ipc.cacheOf(gpu).acquire(key) ? key.mappedAddress : 0;
    }

    /** Gives up all that was opened for a GPU. Kernels that were launched on its copy stream may still be running. */
    public void close(GpuContext gpu) {
        while (used > 0) {
            ipc.cacheOf(gpu).release(opened.get(--used));
        }
    }

    private void copy(CopyStream stream, long from, long to, long bytes) {
        copies++;
        stream.copy(from, to, bytes);
        stream.whenDone(() -> copies--);
        stream.flush();
    }
}

package io.rondo.transport.cudaipc;

import io.rondo.cuda.GpuContext;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import java.util.ArrayDeque;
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
    /** Whether this rank leaves its kernels to a lower rank on the same GPU. That is the quickest under MPS too. */
    public final boolean delegates;

    private final List<IpcKey> opened = new ArrayList<>();
    private final ArrayDeque<CudaIpc.Exposed> inputs = new ArrayDeque<>(1);
    private final ArrayDeque<CudaIpc.Exposed> outputs = new ArrayDeque<>(1);
    private final long[] words = new long[IpcKey.WORDS];
    private int used;
    private int copies;
    private final Completion copied = () -> copies--;

    PeerBuffers(CudaIpc ipc, boolean delegates) {
        this.ipc = ipc;
        this.delegates = delegates;
    }

    /**
     * Writes the key by which the ranks of the node find one of this rank's spans; false if they cannot. A span that they
     * cannot map gets a stand-in, which is filled from it unless it is to be {@code written}.
     */
    public boolean publish(Memory span, boolean written, Memory to, long offset) {
        CudaIpc.Exposed exposed = span.onDevice() ? ipc.expose(span, false, true) : null;
        if (exposed == null) {
            return false;
        }
        (written ? outputs : inputs).addLast(exposed);
        if (!written) {
            copies++;
            exposed.copy(true, copied);
        }
        exposed.key.write(words, 0);
        to.putLongs(offset, words, IpcKey.WORDS);
        return true;
    }

    /** Whether a stand-in is still being filled or copied back. */
    public boolean isCopying() {
        return copies > 0;
    }

    /** Takes the spans back once no kernel uses them, and if kernels have {@code run}, what they wrote to stand-ins. */
    public void unpublish(boolean run) {
        copies += inputs.size() + outputs.size();
        while (!inputs.isEmpty()) {
            inputs.removeLast().close(false, copied);
        }
        while (!outputs.isEmpty()) {
            outputs.removeLast().close(run, copied);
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
}

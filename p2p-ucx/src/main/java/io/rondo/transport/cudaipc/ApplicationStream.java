package io.rondo.transport.cudaipc;

import io.rondo.cuda.Arena;
import io.rondo.cuda.ControlBlock;
import io.rondo.cuda.Driver;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.StreamResources;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/** One of the application's streams, on which calls are enqueued. It only names the stream, so there may be many for one. */
public final class ApplicationStream {
    public final long handle;
    public final GpuContext gpu;

    final CudaIpc ipc;
    final MappingCache cache;
    final StreamResources resources;
    final ControlSegment segment;

    private final long segmentOnDevice;

    ApplicationStream(CudaIpc ipc, GpuContext gpu, long handle) {
        this.ipc = ipc;
        this.gpu = gpu;
        this.handle = handle;
        cache = ipc.cacheOf(gpu);
        resources = ipc.streamResources(gpu);
        segment = ipc.controlSegment(resources);
        segmentOnDevice = cache.controlSegmentOf(ipc.peers.own);
    }

    /** Whether it is another stream in each thread. */
    public boolean isPerThread() {
        return handle == Driver.PER_THREAD_STREAM;
    }

    public PeerAccess accessOf(int worldRank) {
        return ipc.serves(worldRank) && resources.onGpu != null ? cache.accessOf(worldRank) : PeerAccess.CANNOT_MAP;
    }

    /** Throws unless a call can be enqueued now. */
    public void checkUsable() {
        if (gpu.driver.isCapturing(gpu.context, handle)) {
            throw ErrorClass.OTHER.error("the stream is being captured into a CUDA graph, which cannot hold MPI calls");
        }
    }

    /** Waits for all the stream's work. Needs no lock. */
    public void synchronize() {
        gpu.driver.synchronize(gpu.context, handle);
    }

    /**
     * Takes what a call needs: a control block, and so much staging memory on the GPU and on the host. Returns null if earlier
     * calls hold all control blocks.
     *
     * @param patient whether to do so too if they hold the staging memory; if not, the call does without
     */
    public @Nullable EnqueuedCall begin(int readers, int sources, long gpuBytes, long hostBytes, boolean patient) {
        segment.reclaim();
        Arena onGpu = gpuBytes > 0 && gpuBytes <= resources.gpuStagingBytes ? resources.onGpu : null;
        Arena onHost = hostBytes > 0 && hostBytes <= StreamResources.HOST_STAGING_BYTES ? resources.onHost : null;
        Memory words = segment.blocks.take(ControlBlock.bytesFor(readers, sources));
        Memory gpuBlock = onGpu == null ? null : onGpu.take(gpuBytes);
        Memory hostBlock = onHost == null ? null : onHost.take(hostBytes);
        boolean lacking = (onGpu != null && gpuBlock == null) || (onHost != null && hostBlock == null);
        EnqueuedCall call = null;
        try {
            if (words != null && !(lacking && patient)) {
                ControlBlock control =
                        new ControlBlock(words, segment.blocks.offsetOf(words), segmentOnDevice, readers, sources);
                call = new EnqueuedCall(this, control, sources, gpuBlock, hostBlock);
            }
        } finally {
            if (call == null) {
                giveBack(words, gpuBlock, hostBlock);
            }
        }
        return call;
    }

    void giveBack(@Nullable Memory words, @Nullable Memory gpuBlock, @Nullable Memory hostBlock) {
        if (words != null) {
            segment.blocks.give(words);
        }
        giveStaging(gpuBlock);
        giveStaging(hostBlock);
    }

    void giveStaging(@Nullable Memory block) {
        Arena arena = block != null && block.onDevice() ? resources.onGpu : resources.onHost;
        if (block != null && arena != null) {
            arena.give(block);
        }
    }
}

package io.rondo.cuda;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What enqueued calls need in one context: their kernels, and staging memory on the GPU and pinned on the host. All is made at
 * once, since CUDA may not answer when it is first needed: not while the program frees memory behind a waiting stream.
 */
public final class StreamResources {
    public static final int STAGING_PAGE_BYTES = 4096;
    public static final long HOST_STAGING_BYTES = 64 << 20;

    /** The {@code Shadow} of {@code enqueued.cu}. */
    static final int SHADOW_BYTES = 32;

    private static final long MOST_GPU_STAGING_BYTES = 256 << 20;
    private static final int GPU_STAGING_SHARE = 32;

    public final GpuContext gpu;
    public final long gpuStagingBytes;

    /** Null if the GPU had no room, or other ranks could not map it. */
    public final @Nullable Arena onGpu;

    public final Arena onHost;

    final long exchangeFew;
    final long exchangeMany;
    final long reduceSources;

    /** One for each page of the segment of control blocks. */
    final Allocation shadows;

    private final Driver driver;
    private final long module;
    private final Memory hostBlock;
    private final long hostOnDevice;

    StreamResources(GpuContext gpu, LongFunction<@Nullable Memory> allocator) {
        this.gpu = gpu;
        driver = gpu.driver;
        gpuStagingBytes = Math.min(MOST_GPU_STAGING_BYTES, gpu.device.totalBytes() / GPU_STAGING_SHARE);
        int bytes = ControlBlock.SEGMENT_BYTES / ControlBlock.PAGE_BYTES * SHADOW_BYTES;
        shadows = Allocation.at(driver, driver.allocate(gpu.context, bytes));
        Memory zeros = Memory.allocate(bytes);
        HostCopy.copy(Memory.of(new byte[bytes]), 0, zeros, 0, bytes);
        driver.copy(gpu.context, gpu.copyStream.handle, zeros.address(), shadows.base(), bytes);
        zeros.free();
        module = driver.loadModule(gpu.context, GpuContext.ptx("enqueued"));
        exchangeFew = driver.kernel(gpu.context, module, "exchange_few");
        exchangeMany = driver.kernel(gpu.context, module, "exchange_many");
        reduceSources = driver.kernel(gpu.context, module, "reduce_sources");

        Memory gpuBlock = allocator.apply(gpuStagingBytes);
        onGpu = gpuBlock == null ? null : new Arena(gpuBlock, STAGING_PAGE_BYTES);
        hostBlock = Memory.allocate(HOST_STAGING_BYTES);
        hostOnDevice = driver.register(gpu.context, hostBlock);
        DeviceRegion region =
                new DeviceRegion(Allocation.at(driver, hostBlock.address()), gpu, GpuFlags.NO_EVENT, GpuFlags.NO_EVENT);
        onHost = new Arena(
                new Memory().wrapAddress(MemoryKind.NATIVE, hostBlock.address(), HOST_STAGING_BYTES, region),
                STAGING_PAGE_BYTES);
    }

    /** Where kernels reach a span that is on the GPU or in the staging memory. */
    public long addressOf(Memory span) {
        return span.onDevice() ? span.address() : hostOnDevice + onHost.offsetOf(span);
    }

    /** Has a span, which may be empty, wait for an event. */
    public void tie(Memory span, long event) {
        Allocation allocation = span.owner() instanceof DeviceRegion region ? region.allocation() : shadows;
        DeviceRegion tied = new DeviceRegion(allocation, gpu, GpuFlags.NO_EVENT, event);
        span.wrapAddress(span.onDevice() ? MemoryKind.DEVICE : MemoryKind.NATIVE, span.address(), span.size(), tied);
    }

    void close() {
        gpu.unpin(hostBlock);
        hostBlock.free();
        if (onGpu != null) {
            DeviceRegion.of(onGpu.memory).allocation().free(driver);
        }
        if (gpu.isAlive()) {
            shadows.free(driver);
            driver.unloadModule(gpu.context, module);
        }
    }
}

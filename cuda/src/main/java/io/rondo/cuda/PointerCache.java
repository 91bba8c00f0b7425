package io.rondo.cuda;

import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns addresses into spans, and keeps a {@link GpuContext} for each context that they belong to. The application frees
 * memory without telling us, so the driver is asked every time which allocation lies at an address.
 */
public final class PointerCache implements AutoCloseable {
    /** In place of a stream: the memory is tied to none. */
    public static final long NO_STREAM = -1;

    private static final int CACHED = 4096;

    private final Driver driver;
    private final Consumer<Allocation> freeLater;
    private final @Nullable DeviceRegion[] cached = new DeviceRegion[CACHED];
    private volatile GpuContext[] gpus = {};

    /** By ordinal, for memory that belongs to no context. */
    private final @Nullable GpuContext[] primaries;

    /** Takes the way to free the library's own allocations without waiting. */
    public PointerCache(Driver driver, Consumer<Allocation> freeLater) {
        this.driver = driver;
        this.freeLater = freeLater;
        this.primaries = new GpuContext[driver.devices().size()];
    }

    /** Points a span at the memory of a pointer, or at as much of it as lies within its allocation. */
    public void wrap(CudaPointer pointer, Memory into) {
        long address = pointer.address();
        long stream = pointer.stream();
        long offset = pointer.offset();
        long id = driver.allocationId(address);
        DeviceRegion region = cached[(int) id & (CACHED - 1)];
        if (region == null || !region.allocation().holds(id, address)) {
            region = describe(address, stream);
        }
        Allocation allocation = region.allocation();
        MemoryKind kind = allocation.kind();
        long room = allocation.roomAfter(address, offset);
        if (stream != NO_STREAM && kind == MemoryKind.NATIVE) {
            // No kernel reaches it at this address, and the processor knows nothing of events.
            driver.synchronize(region.gpu().context, stream);
        } else if (stream != NO_STREAM) {
            region = region.after(stream);
            // The processor would touch pinned memory at once. As device memory it is left to kernels, which wait.
            kind = region.streamEvent() == GpuFlags.NO_EVENT ? kind : MemoryKind.DEVICE;
        }
        into.wrapAddress(kind, address + offset, Math.min(room, pointer.bytes()), region);
    }

    /** Launches all queued copies, and returns whether any GPU has news. */
    public boolean poll() {
        boolean news = false;
        for (GpuContext gpu : gpus) {
            news |= gpu.poll();
        }
        return news;
    }

    /** Whether a later {@link #poll} will have news. */
    public boolean isPending() {
        for (GpuContext gpu : gpus) {
            if (gpu.isPending()) {
                return true;
            }
        }
        return false;
    }

    /** Whether now is a good time to free or unmap memory. Any one thread may ask, without the rank's lock. */
    public boolean mayStopGpus() {
        return Arrays.stream(gpus).allMatch(GpuContext::mayBeStopped);
    }

    @Override
    public void close() {
        for (GpuContext gpu : gpus) {
            gpu.close();
        }
    }

    /**
     * A "synchronous" cuMemcpy or cuMemset may return before it has written. Where the driver can have them wait from
     * now on, only those that came before need an event. Elsewhere each use without a stream of its own does.
     */
    private DeviceRegion describe(long address, long stream) {
        Allocation allocation = Allocation.at(driver, address);
        GpuContext gpu = allocation.context() == 0 ? primaries[allocation.ordinal()] : null;
        if (gpu == null || !gpu.isAlive()) {
            gpu = gpuOf(allocation);
        }
        if (allocation.context() == 0) {
            primaries[allocation.ordinal()] = gpu;
        }
        boolean onDevice = allocation.kind() == MemoryKind.DEVICE;
        boolean lasting = !onDevice || (allocation.exportable() && driver.syncMemops(gpu.context, allocation.base()));
        long event = onDevice && (lasting || stream == NO_STREAM)
                ? gpu.recordEvent(Driver.LEGACY_STREAM)
                : GpuFlags.NO_EVENT;
        DeviceRegion region = new DeviceRegion(allocation, gpu, event, GpuFlags.NO_EVENT);
        if (lasting) {
            cached[(int) allocation.id() & (CACHED - 1)] = region;
        }
        return region;
    }

    private GpuContext gpuOf(Allocation allocation) {
        long context = allocation.usableContext(driver);
        for (GpuContext gpu : gpus) {
            if (gpu.context == context && gpu.isAlive()) {
                return gpu;
            }
        }
        GpuContext gpu = new GpuContext(driver, driver.devices().get(allocation.ordinal()), context, freeLater);
        GpuContext[] more = Arrays.copyOf(gpus, gpus.length + 1);
        more[gpus.length] = gpu;
        gpus = more;
        return gpu;
    }
}

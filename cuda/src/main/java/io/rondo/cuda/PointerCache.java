package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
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
    private final @Nullable Allocation[] allocations = new Allocation[CACHED];
    private volatile GpuContext[] gpus = {};

    /** By ordinal, for memory that belongs to no context. */
    private final @Nullable GpuContext[] primaries;

    /** Whether a stream has yet to pass an enqueued call. Changed under the monitor. */
    private volatile boolean streamsHeld;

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
            region = describe(allocationAt(id, address), stream);
        } else if (region.firstUseEvent() != GpuFlags.NO_EVENT && region.isReady()) {
            // Otherwise both ranks would look the event up for every later message.
            region = new DeviceRegion(region.allocation(), region.gpu(), GpuFlags.NO_EVENT, GpuFlags.NO_EVENT);
            cached[(int) id & (CACHED - 1)] = region;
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

    /** As {@link #wrap}, for a call that is enqueued on a stream of a context, and so needs no event. */
    public void wrapEnqueued(CudaPointer pointer, GpuContext gpu, long stream, Memory into) {
        long address = pointer.address();
        Allocation allocation = allocationAt(driver.allocationId(address), address);
        if (pointer.stream() != NO_STREAM && pointer.stream() != stream) {
            throw ErrorClass.BUFFER.error("the buffer is tied to another stream than the call is enqueued on");
        }
        boolean ours = allocation.context() == 0
                ? allocation.ordinal() == gpu.device.ordinal()
                : allocation.context() == gpu.context;
        if (allocation.kind() == MemoryKind.DEVICE && !ours) {
            throw ErrorClass.BUFFER.error("the buffer belongs to another GPU or CUDA context than the stream");
        }
        into.wrapAddress(
                allocation.kind() == MemoryKind.NATIVE ? MemoryKind.NATIVE : MemoryKind.DEVICE,
                address + pointer.offset(),
                Math.min(allocation.roomAfter(address, pointer.offset()), pointer.bytes()),
                new DeviceRegion(allocation, gpu, GpuFlags.NO_EVENT, GpuFlags.NO_EVENT));
    }

    /** What the library keeps in a context. It is made on first use. */
    public GpuContext gpuOf(long context) {
        for (GpuContext gpu : gpus) {
            if (gpu.context == context && gpu.isAlive()) {
                return gpu;
            }
        }
        GpuContext gpu = new GpuContext(
                driver, driver.devices().get(driver.ordinalOf(context)), context, freeLater, this::areStreamsHeld);
        GpuContext[] more = Arrays.copyOf(gpus, gpus.length + 1);
        more[gpus.length] = gpu;
        gpus = more;
        return gpu;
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

    /** Whether no message waits for a stream, as far as freeing and unmapping go. Any one thread may ask, without the rank's lock. */
    public boolean mayStopGpus() {
        return Arrays.stream(gpus).allMatch(GpuContext::mayBeStopped);
    }

    public boolean areStreamsHeld() {
        return streamsHeld;
    }

    /** Waits for the call that {@link #runUnlessStreamsHeld} is making, if any. */
    public synchronized void setStreamsHeld(boolean held) {
        streamsHeld = held;
    }

    /**
     * Makes a call that frees or unmaps memory, and returns true, unless an enqueued call is pending. It would wait for that
     * call's stream, and keep this rank from making the later calls on which the peers' answer may depend.
     */
    public synchronized boolean runUnlessStreamsHeld(Runnable call) {
        if (!streamsHeld) {
            call.run();
        }
        return !streamsHeld;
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
    private DeviceRegion describe(Allocation allocation, long stream) {
        GpuContext gpu = allocation.context() == 0 ? primaries[allocation.ordinal()] : null;
        if (gpu == null || !gpu.isAlive()) {
            gpu = gpuOf(allocation.usableContext(driver));
        }
        if (allocation.context() == 0) {
            primaries[allocation.ordinal()] = gpu;
        }
        boolean onDevice = allocation.kind() == MemoryKind.DEVICE;
        boolean lasting = !onDevice || (allocation.hasIpcHandle() && driver.syncMemops(gpu.context, allocation.base()));
        long event = onDevice && (lasting || stream == NO_STREAM)
                ? gpu.recordEvent(Driver.LEGACY_STREAM)
                : GpuFlags.NO_EVENT;
        DeviceRegion region = new DeviceRegion(allocation, gpu, event, GpuFlags.NO_EVENT);
        if (lasting) {
            cached[(int) allocation.id() & (CACHED - 1)] = region;
        }
        return region;
    }

    private Allocation allocationAt(long id, long address) {
        Allocation allocation = allocations[(int) id & (CACHED - 1)];
        if (allocation == null || !allocation.holds(id, address)) {
            allocation = Allocation.at(driver, address);
            allocations[(int) id & (CACHED - 1)] = allocation.hasFixedSize() ? allocation : null;
        }
        return allocation;
    }
}

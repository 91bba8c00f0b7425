package io.rondo.cuda;

import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns addresses into spans, and keeps a {@link GpuContext} for each context that they belong to. The application frees
 * memory without telling us, so the driver is asked every time which allocation lies at an address.
 */
public final class PointerCache implements AutoCloseable {
    /** In place of a stream: the memory is tied to none. */
    public static final long NO_STREAM = -1;

    private static final int REMEMBERED = 4096;

    private final Driver driver;
    private final @Nullable DeviceRegion[] recent = new DeviceRegion[REMEMBERED];
    private final List<GpuContext> gpus = new ArrayList<>();

    public PointerCache(Driver driver) {
        this.driver = driver;
    }

    /**
     * Points a span at the memory from an offset after an address to the end of that address's allocation.
     *
     * @param stream whose present work must end before the memory is touched, or {@link #NO_STREAM}
     */
    public void wrap(long address, long offset, long stream, Memory into) {
        DeviceRegion region = regionAt(address);
        Allocation allocation = region.allocation();
        long room = allocation.roomAfter(address, offset);
        into.wrapAddress(allocation.kind(), address + offset, room, ordered(region, stream));
    }

    /** Launches all queued copies, and returns whether any GPU has news. */
    public boolean poll() {
        boolean news = false;
        for (int i = 0; i < gpus.size(); i++) {
            news |= gpus.get(i).poll();
        }
        return news;
    }

    /** Whether a later {@link #poll} will have news. */
    public boolean isBusy() {
        for (int i = 0; i < gpus.size(); i++) {
            if (gpus.get(i).isBusy()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void close() {
        gpus.forEach(GpuContext::close);
        gpus.clear();
    }

    private DeviceRegion ordered(DeviceRegion region, long stream) {
        if (region.allocation().kind() == MemoryKind.DEVICE) {
            if (stream != NO_STREAM) {
                return region.after(stream);
            }
            return isRemembered(region) ? region : region.after(Driver.LEGACY_STREAM);
        }
        // The processor reads and writes host memory at once, and knows nothing of gates.
        if (stream != NO_STREAM) {
            driver.synchronize(region.gpu().context(), stream);
        }
        return region;
    }

    private DeviceRegion regionAt(long address) {
        long id = driver.allocationId(address);
        DeviceRegion known = recent[slot(id)];
        if (known != null && known.allocation().id() == id && known.allocation().contains(address)) {
            return known;
        }
        Allocation allocation = Allocation.at(driver, address);
        DeviceRegion region = new DeviceRegion(allocation, gpuOf(allocation));
        if (allocation.kind() != MemoryKind.DEVICE || settle(region)) {
            recent[slot(id)] = region;
        }
        return region;
    }

    /**
     * A "synchronous" cuMemcpy or cuMemset may return before it has written. This has them wait from now on, and waits
     * for those that came before. Where the driver cannot promise that, every use goes behind the legacy stream instead.
     */
    private boolean settle(DeviceRegion region) {
        long context = region.gpu().context();
        Allocation allocation = region.allocation();
        if (!allocation.exportable() || !driver.finishCopiesOnReturn(context, allocation.base())) {
            return false;
        }
        driver.synchronize(context, Driver.LEGACY_STREAM);
        return true;
    }

    private boolean isRemembered(DeviceRegion region) {
        return region.equals(recent[slot(region.allocation().id())]);
    }

    private GpuContext gpuOf(Allocation allocation) {
        long context = allocation.usableContext(driver);
        for (GpuContext gpu : gpus) {
            if (gpu.context() == context && gpu.isAlive()) {
                return gpu;
            }
        }
        GpuContext gpu = new GpuContext(driver, driver.devices().get(allocation.ordinal()), context);
        gpus.add(gpu);
        return gpu;
    }

    private static int slot(long id) {
        return (int) id & (REMEMBERED - 1);
    }
}

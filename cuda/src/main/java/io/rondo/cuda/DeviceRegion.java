package io.rondo.cuda;

import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The {@link Memory#owner} of a span of device or pinned memory: where it lies, and from when it may be touched. */
public final class DeviceRegion implements DeviceContext {
    private final Allocation allocation;
    private final GpuContext gpu;
    private final long gate;
    private final DeviceRegion whole;
    private byte @Nullable [] handle;
    private boolean exported;

    DeviceRegion(Allocation allocation, GpuContext gpu) {
        this.allocation = allocation;
        this.gpu = gpu;
        this.gate = 0;
        this.whole = this;
    }

    private DeviceRegion(DeviceRegion whole, long gate) {
        this.allocation = whole.allocation;
        this.gpu = whole.gpu;
        this.gate = gate;
        this.whole = whole;
    }

    /** The region of a span that {@link PointerCache} has wrapped, or of a part of one. */
    public static DeviceRegion of(Memory span) {
        if (span.owner() instanceof DeviceRegion region) {
            return region;
        }
        throw new IllegalArgumentException("this span was not made from a CUDA pointer");
    }

    public Allocation allocation() {
        return allocation;
    }

    public GpuContext gpu() {
        return gpu;
    }

    /** The gate, among its GPU's {@link GpuFlags}, behind which the application's earlier work still uses this memory. */
    public long gate() {
        return gate;
    }

    @Override
    public boolean isReady() {
        return gpu.signals().isOpen(gate);
    }

    @Override
    public long call(LongSupplier call) {
        gpu.driver().pushContext(gpu.context());
        try {
            return call.getAsLong();
        } finally {
            gpu.driver().popContext();
        }
    }

    /** What another process opens the allocation by; null if it cannot. */
    public byte @Nullable [] handle() {
        if (!whole.exported && allocation.exportable()) {
            whole.handle = gpu.driver().export(gpu.context(), allocation.base());
            whole.exported = true;
        }
        return whole.handle;
    }

    /** This region, to be touched only after the work that a stream holds now. */
    DeviceRegion after(long stream) {
        long next = gpu.gateAfter(stream);
        return next == 0 ? whole : new DeviceRegion(whole, next);
    }
}

package io.rondo.cuda;

import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The {@link Memory#owner} of a span of device or pinned memory: where it lies, and from when it may be touched. */
public final class Region implements DeviceContext {
    private final Allocation allocation;
    private final Gpu gpu;
    private final long gate;
    private final Region whole;
    private byte @Nullable [] handle;
    private boolean exported;

    Region(Allocation allocation, Gpu gpu) {
        this.allocation = allocation;
        this.gpu = gpu;
        this.gate = 0;
        this.whole = this;
    }

    private Region(Region whole, long gate) {
        this.allocation = whole.allocation;
        this.gpu = whole.gpu;
        this.gate = gate;
        this.whole = whole;
    }

    /** The region of a span that {@link Regions} has wrapped, or of a part of one. */
    public static Region of(Memory span) {
        if (span.owner() instanceof Region region) {
            return region;
        }
        throw new IllegalArgumentException("this span was not made from a CUDA pointer");
    }

    public Allocation allocation() {
        return allocation;
    }

    public Gpu gpu() {
        return gpu;
    }

    /** The gate, among its GPU's {@link Signals}, behind which the application's earlier work still uses this memory. */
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
    Region after(long stream) {
        long next = gpu.gateAfter(stream);
        return next == 0 ? whole : new Region(whole, next);
    }
}

package io.rondo.cuda;

import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import java.util.Objects;
import java.util.function.LongSupplier;

/**
 * The {@link Memory#owner} of a span of device or pinned memory: where it lies, and which events of its context's
 * {@link GpuFlags} must occur before it may be touched.
 *
 * @param firstUseEvent follows what the default stream held when the library first saw the allocation
 * @param streamEvent follows what the buffer's own stream held when the call was made
 */
public record DeviceRegion(Allocation allocation, GpuContext gpu, long firstUseEvent, long streamEvent)
        implements DeviceContext {

    /** The region of a span that {@link PointerCache} has wrapped, or of a part of one. */
    public static DeviceRegion of(Memory span) {
        return (DeviceRegion) Objects.requireNonNull(span.owner());
    }

    @Override
    public boolean isReady() {
        return (firstUseEvent | streamEvent) == GpuFlags.NO_EVENT
                || (gpu.flags.hasOccurred(firstUseEvent) && gpu.flags.hasOccurred(streamEvent));
    }

    @Override
    public boolean admitsLibrary() {
        return gpu.admitsLibrary();
    }

    @Override
    public long call(LongSupplier call) {
        gpu.driver.pushContext(gpu.context);
        try {
            return call.getAsLong();
        } finally {
            gpu.driver.popContext();
        }
    }

    /** This region, to be touched only after the work that a stream holds now. */
    DeviceRegion after(long stream) {
        long event = gpu.recordEvent(stream);
        return event == GpuFlags.NO_EVENT ? this : new DeviceRegion(allocation, gpu, firstUseEvent, event);
    }
}

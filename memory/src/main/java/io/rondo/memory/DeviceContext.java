package io.rondo.memory;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Implemented by the {@link Memory#owner} of device memory, so that a library which calls the CUDA driver itself, as UCX
 * does, can be run with the right context.
 */
public interface DeviceContext {
    /** The context of a span on a device; null for host memory, and where the owner offers none. */
    static @Nullable DeviceContext of(Memory span) {
        return span.onDevice() && span.owner() instanceof DeviceContext context ? context : null;
    }

    /** Whether earlier work on a GPU still uses a span, which for an enqueued call may be host memory. */
    static boolean isBusy(Memory span) {
        return span.owner() instanceof DeviceContext context && !context.isReady();
    }

    /** Whether the work that the application queued on this memory has ended. Such a library would not wait for it. */
    boolean isReady();

    /**
     * Whether such a library may be given the memory now. When it first meets a context it waits for all the work there, so that
     * must not be while a stream waits for a message.
     */
    boolean admitsLibrary();

    /** Makes a call with the memory's context current on this thread, and then restores the one that was. */
    long call(LongSupplier call);
}

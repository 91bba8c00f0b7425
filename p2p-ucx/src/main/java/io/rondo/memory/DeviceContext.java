package io.rondo.memory;

import org.jspecify.annotations.Nullable;

/**
 * Implemented by the {@link Memory#owner} of device memory, so that a library which calls the CUDA driver itself, as UCX
 * does, can be run with the right context. Calls come in pairs on one thread, and may nest.
 */
public interface DeviceContext {
    /** The context of a span on a device; null for host memory, and where the owner offers none. */
    static @Nullable DeviceContext of(Memory span) {
        return span.onDevice() && span.owner() instanceof DeviceContext context ? context : null;
    }

    /** Makes the memory's context current on this thread. */
    void enter();

    /** Restores the context that was current before. */
    void exit();
}

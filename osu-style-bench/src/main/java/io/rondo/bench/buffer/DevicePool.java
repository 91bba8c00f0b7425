package io.rondo.bench.buffer;

import java.util.Locale;

/** The pool that a benchmark's device memory comes from, which decides whether the node's other ranks can map it. */
public enum DevicePool {
    /** From {@code cuMemAlloc}. */
    NONE,
    /** From {@code cuMemAllocAsync}. */
    DEFAULT,
    /** From a pool whose memory can be shared by a file descriptor. */
    EXPORTABLE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

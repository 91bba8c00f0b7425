package io.rondo.memory;

/** Where bytes live, as far as that decides how they can be moved. */
public enum MemoryKind {
    /** The Java heap. The collector moves it, so it has no lasting address. */
    HEAP,
    /** Ordinary native memory, such as a direct buffer. */
    NATIVE,
    /** Native memory that a GPU can reach too. */
    PINNED,
    /** Memory on a GPU, which the processor must not touch. */
    DEVICE
}

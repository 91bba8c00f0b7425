package io.rondo.bench.buffer;

import java.util.Locale;

/** Where a benchmark keeps its messages. */
public enum BufferKind {
    /** A primitive array on the Java heap. */
    ARRAY,
    /** From {@code ByteBuffer.allocateDirect}. */
    DIRECT,
    /** From {@code MPI.newByteBuffer}. */
    MPI,
    /** Page-locked host memory from the CUDA driver. */
    PINNED,
    /** GPU memory. */
    DEVICE;

    /** In words, for a header. */
    public String description() {
        return this == DEVICE ? "device memory" : "host memory (" + this + ")";
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

package io.rondo.bench.buffer;

/** A range of bytes in a buffer, and what belongs there. */
public record BufferRange(MessageBuffer buffer, long offset, long bytes, KnownData pattern) {
    /** For a part of the same buffer. */
    boolean liesWithin(BufferRange other) {
        return other.offset <= offset && offset + bytes <= other.offset + other.bytes;
    }
}

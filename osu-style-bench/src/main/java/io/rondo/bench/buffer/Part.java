package io.rondo.bench.buffer;

/** A range of bytes in a buffer, and what belongs there. */
public record Part(Storage storage, long offset, long bytes, Content content) {
    /** For a part of the same buffer. */
    boolean liesWithin(Part other) {
        return other.offset <= offset && offset + bytes <= other.offset + other.bytes;
    }
}

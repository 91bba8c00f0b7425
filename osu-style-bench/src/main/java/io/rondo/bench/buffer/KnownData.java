package io.rondo.bench.buffer;

import java.nio.ByteBuffer;

/** Data that every rank can work out for itself, so that what arrives can be checked. */
public sealed interface KnownData permits TestPattern, ReductionPattern {
    /** Fills the chunk, up to its limit, with the data from that byte on. Its capacity and the offset are multiples of 8. */
    void write(ByteBuffer chunk, long offset);

    /** The data of a reduction from that element on. */
    KnownData from(long element);

    /** Data that differs from this in every element. */
    KnownData inverted();
}

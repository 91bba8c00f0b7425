package io.rondo.bench.buffer;

/** A range of bytes in a buffer, and what belongs there. */
public record Part(Storage storage, long offset, long bytes, Content content) {}

package io.rondo.protocol;

/** When a send may complete. A ready send is a standard one. */
public enum SendMode {
    /** As soon as its buffer is free. */
    STANDARD,
    /** Only once a receive has matched it. */
    SYNCHRONOUS,
    /** At once, by a copy that counts against the attached buffer. */
    BUFFERED,
    /** As a synchronous one. Its data, even in host memory, and even if there is none, waits for a stream. */
    ENQUEUED,
    /** An active message, which is always eager and is never matched. */
    ACTIVE
}

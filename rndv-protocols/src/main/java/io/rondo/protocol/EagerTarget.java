package io.rondo.protocol;

import io.rondo.memory.Memory;

/** Where the frames of an eager message go: into its receive, or into memory that holds it until there is one. */
interface EagerTarget {
    /** Takes the message's next bytes, and returns whether they were its last. */
    boolean append(Memory from, long offset, long bytes);
}

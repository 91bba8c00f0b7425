package io.rondo.collective.schedule;

/** The memories that a schedule speaks of. Each execution says where they are. */
public enum Place {
    SEND,
    RECEIVE,
    /** Temporary memory, wherever the {@link Workspace} finds it best for the call's buffers. */
    SCRATCH,
    /** Temporary memory that the processor can touch. */
    HOST_SCRATCH
}

package io.rondo.bench.buffer;

/** The memory that a benchmark asked for cannot be had. The message is one line for the user. */
public final class AllocationException extends RuntimeException {
    private static final long serialVersionUID = 1;

    AllocationException(String message) {
        super(message);
    }
}

package io.rondo.transport.ucx;

import io.rondo.os.Linux;

/**
 * Stands in for UCX's event descriptor where an adapter has no events, by ending each sleep after a nap. Naps grow
 * while UCX has no news, so a long wait costs little processor time and a short one little delay.
 */
final class NapTimer implements AutoCloseable {
    private static final long SHORTEST_NANOS = 20_000;
    private static final long LONGEST_NANOS = 1_000_000;

    private final int descriptor = (int) Linux.require(Linux.createTimer(), "create a timer");
    private long nap = SHORTEST_NANOS;

    /** Returns a descriptor that becomes readable when it is time to poll again. */
    int start() {
        Linux.setTimer(descriptor, nap);
        nap = Math.min(nap + nap / 8, LONGEST_NANOS);
        return descriptor;
    }

    /** Starts over, since something happened. */
    void reset() {
        nap = SHORTEST_NANOS;
    }

    @Override
    public void close() {
        Linux.close(descriptor);
    }
}

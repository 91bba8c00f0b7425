package io.rondo.transport.shm;

/**
 * Notices when the kernel's copies from one peer are slow. Data that the peer has just written lies in its cache, and
 * from a distant cache, as on another die of an EPYC, it comes at about 3 GB/s. Frames that the peer writes past its
 * cache come more than twice as fast. Neither the distance nor the age of the data can be known except by timing.
 */
final class Pace {
    private static final int SLOW_BYTES_PER_MICROSECOND = 4000;

    /** In shorter copies the system call takes much of the time. */
    private static final long SMALLEST_BYTES = 32 << 10;

    /** Page faults and interruptions slow a copy too, but not this many in a row. */
    private static final int SLOW_IN_A_ROW = 16;

    private static final int MESSAGES_OF_REST = 64;

    /** More ranks slow each other's copies by filling the memory bus, and frames would only add to that. */
    private static final int MOST_RANKS = 4;

    private final boolean crowded;
    private int slowCopies;
    private int resting;

    Pace(int ranksOnNode) {
        crowded = ranksOnNode > MOST_RANKS;
    }

    void record(long bytes, long nanos) {
        if (crowded || bytes < SMALLEST_BYTES) {
            return;
        }
        boolean slow = 1000 * bytes < SLOW_BYTES_PER_MICROSECOND * nanos;
        slowCopies = slow ? Math.min(slowCopies + 1, SLOW_IN_A_ROW) : 0;
        resting = slowCopies == SLOW_IN_A_ROW ? MESSAGES_OF_REST : 0;
    }

    /** Whether the next message should go in frames. After a rest, one copy shows whether anything has changed. */
    boolean rests() {
        if (resting == 0) {
            return false;
        }
        resting--;
        return true;
    }
}

package io.rondo.rma;

import io.rondo.memory.Memory;
import io.rondo.transport.Doorbell;

/**
 * The lock of one rank's window, in shared memory. It is granted in the order of the requests, so a rank that locks in a
 * loop starves nobody. One word counts requests and one releases, the shared ones in the lower half and the exclusive ones
 * in the upper. A shared request waits for the exclusive ones before it, and an exclusive one for all before it. A bit for
 * each member says whose doorbell to ring.
 */
final class TicketLock {
    private static final long SHARED = 1;
    private static final long EXCLUSIVE = 1L << Integer.SIZE;

    private static final int REQUESTS = 0;
    private static final int RELEASES = Long.BYTES;
    private static final int WAITERS = 2 * Long.BYTES;

    private final Memory memory;
    private final long offset;
    private final Doorbell[] doorbells;
    private final int self;

    /** This rank may wait for itself and for ranks of other nodes at once. */
    private int waits;

    /** For the member {@code self} among those with these doorbells. */
    TicketLock(Memory memory, long offset, Doorbell[] doorbells, int self) {
        this.memory = memory;
        this.offset = offset;
        this.doorbells = doorbells;
        this.self = self;
    }

    static long bytes(int members) {
        return ((long) WAITERS + members / Byte.SIZE + Long.BYTES + 127) & -128;
    }

    /** Joins the queue, and returns the ticket. Unless that {@link #isDue} at once, wait between the two calls below. */
    long request(boolean exclusive) {
        long before = memory.getAndAddLong(offset + REQUESTS, exclusive ? EXCLUSIVE : SHARED);
        return exclusive ? before : before & -EXCLUSIVE;
    }

    boolean isDue(long ticket) {
        return memory.getLong(offset + RELEASES) - ticket >= 0;
    }

    void beginWait() {
        if (waits++ == 0) {
            memory.getAndAddLong(waitersWord(self), 1L << self);
        }
    }

    void endWait() {
        if (--waits == 0) {
            memory.getAndAddLong(waitersWord(self), -(1L << self));
        }
    }

    void release(boolean exclusive) {
        memory.getAndAddLong(offset + RELEASES, exclusive ? EXCLUSIVE : SHARED);
        for (int first = 0; first < doorbells.length; first += Long.SIZE) {
            for (long bits = memory.getLong(waitersWord(first)); bits != 0; bits &= bits - 1) {
                doorbells[first + Long.numberOfTrailingZeros(bits)].ring();
            }
        }
    }

    private long waitersWord(int member) {
        return offset + WAITERS + (long) (member / Long.SIZE) * Long.BYTES;
    }
}

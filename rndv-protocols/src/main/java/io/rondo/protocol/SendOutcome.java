package io.rondo.protocol;

import io.rondo.memory.Memory;

/**
 * How a sender and a receiver on one node settle the fate of an RTS without waiting for each other. Each send id has a word
 * in the sender's shared memory, and whoever first writes the send's serial number there, with an outcome, has decided.
 */
enum SendOutcome {
    /** By the receiver. */
    MATCHED,
    /** By the sender: the message must never be received. */
    CANCELLED,
    /** The message comes, but not by the key of the RTS: the sender has a copy, or may make one after a probe's claim. */
    KEY_REVOKED;

    private static final SendOutcome[] ALL = values();
    private static final int BITS = 2;

    /** Whether a send id has a word. */
    static boolean fits(Memory words, int id) {
        return id < words.size() / Long.BYTES;
    }

    /** Whether the send has this outcome already. */
    boolean isSettled(Memory words, int id, long serial) {
        return words.getLong((long) id * Long.BYTES) == (serial << BITS | ordinal());
    }

    /** Makes this the outcome unless there is one, and returns the one that holds. Serial numbers only grow. */
    SendOutcome propose(Memory words, int id, long serial) {
        long settled = words.putLongIfBelow((long) id * Long.BYTES, serial << BITS, serial << BITS | ordinal());
        return ALL[(int) settled & ((1 << BITS) - 1)];
    }
}

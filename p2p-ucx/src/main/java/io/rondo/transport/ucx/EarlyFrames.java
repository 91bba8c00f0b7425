package io.rondo.transport.ucx;

import java.util.Arrays;
import java.util.function.LongConsumer;

/** One peer's messages that came before their turn, in a growing ring indexed by sequence number. */
final class EarlyFrames {
    private static final int FIRST_CAPACITY = 16;

    /** Zero marks a free slot. */
    private long[] addresses = new long[FIRST_CAPACITY];

    private int[] lengths = new int[FIRST_CAPACITY];

    /** Adds the message that is {@code lead} ahead of the one due. Returns false if it is here already. */
    boolean add(int due, int lead, long address, int bytes) {
        if (lead >= addresses.length) {
            grow(due, 2 * Integer.highestOneBit(lead));
        }
        int sequence = due + lead;
        if (holds(sequence)) {
            return false;
        }
        addresses[slot(sequence)] = address;
        lengths[slot(sequence)] = bytes;
        return true;
    }

    boolean holds(int sequence) {
        return addresses[slot(sequence)] != 0;
    }

    int length(int sequence) {
        return lengths[slot(sequence)];
    }

    /** Returns the message's address. */
    long remove(int sequence) {
        long address = addresses[slot(sequence)];
        addresses[slot(sequence)] = 0;
        return address;
    }

    void clear(LongConsumer release) {
        Arrays.stream(addresses).filter(address -> address != 0).forEach(release);
        Arrays.fill(addresses, 0);
    }

    private int slot(int sequence) {
        return sequence & (addresses.length - 1);
    }

    private void grow(int due, int capacity) {
        long[] newAddresses = new long[capacity];
        int[] newLengths = new int[capacity];
        for (int lead = 0; lead < addresses.length; lead++) {
            int sequence = due + lead;
            newAddresses[sequence & (capacity - 1)] = addresses[slot(sequence)];
            newLengths[sequence & (capacity - 1)] = lengths[slot(sequence)];
        }
        addresses = newAddresses;
        lengths = newLengths;
    }
}

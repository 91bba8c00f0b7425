package io.rondo.collective.schedule;

/**
 * All that the choice of an algorithm may depend on. It is the same on every rank that takes part.
 *
 * @param bytes see {@link Call#bytes}
 * @param sharedMemory whether the ranks can do this call in memory that they all share
 * @param onDevice whether every rank is known to have its buffers on a device
 */
public record Situation(
        CollectiveKind kind,
        long bytes,
        int ranks,
        int nodes,
        boolean commutative,
        boolean sharedMemory,
        boolean onDevice) {

    public Situation withBytes(long newBytes) {
        return new Situation(kind, newBytes, ranks, nodes, commutative, sharedMemory, onDevice);
    }

    Situation withoutSharedMemory() {
        return new Situation(kind, bytes, ranks, nodes, commutative, false, onDevice);
    }

    Situation allOnDevice() {
        return new Situation(kind, bytes, ranks, nodes, commutative, sharedMemory, true);
    }
}

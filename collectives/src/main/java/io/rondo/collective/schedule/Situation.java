package io.rondo.collective.schedule;

/**
 * All that the choice of an algorithm may depend on. It is the same on every rank that takes part, or else they vote.
 *
 * @param bytes see {@link Call#bytes}
 * @param sharedMemory whether the ranks can do this call in memory that they all share
 * @param onDevice whether every rank has its buffers on a device
 * @param nccl whether NCCL is worth trying
 */
public record Situation(
        CollectiveKind kind,
        long bytes,
        int ranks,
        int nodes,
        boolean commutative,
        boolean sharedMemory,
        boolean onDevice,
        boolean nccl) {

    /** One without NCCL. */
    public Situation(
            CollectiveKind kind,
            long bytes,
            int ranks,
            int nodes,
            boolean commutative,
            boolean sharedMemory,
            boolean onDevice) {
        this(kind, bytes, ranks, nodes, commutative, sharedMemory, onDevice, false);
    }

    public Situation withBytes(long newBytes) {
        return new Situation(kind, newBytes, ranks, nodes, commutative, sharedMemory, onDevice, nccl);
    }

    public Situation onHost() {
        return new Situation(kind, bytes, ranks, nodes, commutative, sharedMemory, false);
    }

    Situation withoutSharedMemory() {
        return new Situation(kind, bytes, ranks, nodes, commutative, false, onDevice);
    }

    Situation allOnDevice(boolean tryNccl) {
        return new Situation(kind, bytes, ranks, nodes, commutative, sharedMemory, true, tryNccl);
    }
}

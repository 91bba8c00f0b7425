package io.rondo.transport.cudaipc;

import org.jspecify.annotations.Nullable;

/** Another rank's allocation as it appears here. Two are equal if they stand for the same allocation. */
final class Mapping {
    int rank;
    long allocationId;

    /** The allocation's address in its owner's process. */
    long base;

    long size;

    /** Its address here; negative if it cannot be opened. */
    long address;

    /** How many unfinished copies need it. */
    int users;

    /** Higher for one that was used more recently. */
    long lastUse;

    /** Whether its owner is known to have freed it. */
    boolean stale;

    Mapping of(IpcKey key) {
        rank = key.rank();
        allocationId = key.allocationId();
        base = key.base();
        size = key.allocationSize();
        return this;
    }

    boolean isOpen() {
        return address > 0;
    }

    boolean overlaps(Mapping other) {
        return rank == other.rank && base < other.base + other.size && other.base < base + size;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Mapping that && rank == that.rank && allocationId == that.allocationId;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(allocationId) + rank * 0x9E3779B1;
    }
}

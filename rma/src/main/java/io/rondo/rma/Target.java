package io.rondo.rma;

import io.rondo.collective.schedule.AlgorithmCounter;
import io.rondo.datatype.ValueOrder;
import io.rondo.transport.Doorbell;
import org.jspecify.annotations.Nullable;

/** One rank of a window as this rank sees it: its memory, the ways to it, and the epochs that are open on it. */
final class Target {
    final int rank;
    final int worldRank;
    final long bytes;
    final int unit;
    final ValueOrder order;

    /** Whether the program reads its numbers in the byte order in which they are computed. */
    final boolean computable;

    final boolean onDevice;

    /** Its place among the ranks that share this one's segment, if it does. */
    int member;

    // The next two are null for a rank that is signalled and locked by messages.
    @Nullable
    Doorbell doorbell;

    @Nullable
    TicketLock lock;

    /** Where its memory lies in the segment, if it was allocated there. */
    long segmentOffset;

    @Nullable
    DirectPath direct;

    /** Of its memory, as the direct path knows it. That of a dynamic window is in the {@link #regions}. */
    long address;

    /** If its memory is mapped here, and the immediate path is open. */
    @Nullable
    MappedViews views;

    @Nullable
    RegionTable regions;

    /** Of direct puts, gets and accumulates. */
    AlgorithmCounter[] counters = {};

    /** By which CUDA IPC reaches its device memory. */
    byte @Nullable [] ipcKey;

    /** Made with the first message either way. */
    @Nullable
    WindowLink link;

    // What this rank, as an origin, has opened.
    Hold hold = Hold.NONE;
    boolean started;

    /** Whether it may be accessed now, by a lock or a start that its post has answered. */
    boolean open;

    // How many signals of a kind it has sent, or will send, for what this rank has done so far.
    long posts;
    long completes;

    /** A lock, as its origin holds it. */
    enum Hold {
        NONE,
        SHARED,
        EXCLUSIVE,
        /** The program has asserted that there is no conflict, so nothing was taken. */
        UNCHECKED
    }

    Target(int rank, int worldRank, long bytes, int unit, ValueOrder order, boolean computable, boolean onDevice) {
        this.rank = rank;
        this.worldRank = worldRank;
        this.bytes = bytes;
        this.unit = unit;
        this.order = order;
        this.computable = computable;
        this.onDevice = onDevice;
    }

    @Override
    public String toString() {
        return "rank " + rank + (rank == worldRank ? "" : " (world rank " + worldRank + ")");
    }
}

package io.rondo.collective.schedule;

import io.rondo.collective.op.Reduction;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.PointerCache;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.cudaipc.EnqueuedCall;
import org.jspecify.annotations.Nullable;

/**
 * One rank's arguments to a collective. Package {@code mpi} fills one instance anew for every call, so none allocates.
 * Each schedule has a copy, which tells it where its buffers are and is its key in the communicator's cache.
 *
 * <p>A broadcast has only a receive buffer. A reduce-scatter has a send buffer with a block for each rank, which in place
 * is the same memory as the receive buffer. The two buffers may be one array.
 */
@SuppressWarnings("ReferenceEquality") // Storing an unchanged reference would still cost a collector's barrier.
public final class CollectiveArguments {
    /** As the root on an intercommunicator: another rank of our group is the root. */
    public static final int PROC_NULL = -2;

    /** As the root on an intercommunicator: this rank is the root. */
    public static final int ROOT = -4;

    public final BufferArgument send = new BufferArgument(Region.Place.SEND);
    public final BufferArgument receive = new BufferArgument(Region.Place.RECEIVE);

    CollectiveKind kind = CollectiveKind.BARRIER;
    int root;

    @Nullable
    Reduction reduction;

    @Nullable
    Neighbors neighbors;

    /** The GPU's side of an {@link EnqueuedCollective} whose staging memory the buffers are. */
    @Nullable
    EnqueuedCall enqueued;

    /** The stream on which an enqueued call's NCCL step is to launch. */
    long stream = PointerCache.NO_STREAM;

    // What follows from the rest; see summarize.
    boolean commutative;
    boolean onDevice;

    /** Whether a buffer is on a device, and neither has gaps. */
    boolean plainOnDevice;

    Overlap overlap = Overlap.NONE;

    /** The same as {@link Call#bytes}. */
    long bytes;

    /** Sets all but the buffers. The root is 0 for a collective that has none. */
    public CollectiveArguments set(
            CollectiveKind newKind, int newRoot, @Nullable Reduction newReduction, @Nullable Neighbors newNeighbors) {
        if (kind != newKind || reduction != newReduction || neighbors != newNeighbors) {
            kind = newKind;
            reduction = newReduction;
            neighbors = newNeighbors;
        }
        root = newRoot;
        return this;
    }

    /** Makes both buffers absent. */
    public void clear() {
        send.clear();
        receive.clear();
    }

    public CollectiveKind kind() {
        return kind;
    }

    public @Nullable Reduction reduction() {
        return reduction;
    }

    public @Nullable Neighbors neighbors() {
        return neighbors;
    }

    /** Works out, once all is set, what the choice of a schedule depends on. */
    public void summarize() {
        commutative = reduction == null || reduction.isCommutative();
        onDevice = send.onDevice || receive.onDevice;
        plainOnDevice = onDevice && send.isPlain() && receive.isPlain();
        overlap = findOverlap();
        if (kind == CollectiveKind.ALLGATHERV) {
            bytes = (receive.totalBytes() + receive.blocks - 1) / receive.blocks;
        } else if (kind == CollectiveKind.REDUCE_SCATTER) {
            bytes = send.totalBytes();
        } else {
            bytes = kind.hasSize() && send.blocks + receive.blocks > 0 ? data().blockBytes(0) : 0;
        }
    }

    void copyFrom(CollectiveArguments other) {
        commutative = other.commutative;
        onDevice = other.onDevice;
        plainOnDevice = other.plainOnDevice;
        enqueued = other.enqueued;
        stream = other.stream;
        overlap = other.overlap;
        bytes = other.bytes;
        set(other.kind, other.root, other.reduction, other.neighbors);
        send.copyFrom(other.send);
        receive.copyFrom(other.receive);
    }

    /** Whether both are the same collective, whatever their counts and wherever their buffers are. */
    boolean hasFormOf(CollectiveArguments other) {
        return kind == other.kind
                && root == other.root
                && send.blocks == other.send.blocks
                && receive.blocks == other.receive.blocks
                && neighbors == other.neighbors
                && commutative == other.commutative
                && onDevice == other.onDevice
                && plainOnDevice == other.plainOnDevice
                && overlap == other.overlap
                && (reduction == null || data().layout == other.data().layout);
    }

    /** The GPU of one of the buffers, if {@link #onDevice}. */
    GpuContext gpu() {
        return DeviceRegion.of((send.onDevice ? send : receive).memory).gpu();
    }

    /** Null for scratch memory. */
    @Nullable
    BufferArgument buffer(Region.Place place) {
        return place == Region.Place.SEND ? send : place == Region.Place.RECEIVE ? receive : null;
    }

    /** The send buffer, or else the receive buffer. */
    BufferArgument data() {
        return send.blocks > 0 ? send : receive;
    }

    private Overlap findOverlap() {
        Memory from = send.memory;
        Memory to = receive.memory;
        if (send.blocks == 0 || receive.blocks == 0 || from.size() == 0 || to.size() == 0) {
            return Overlap.NONE;
        }
        if (from.startsWith(to)) {
            return send.origin == receive.origin ? Overlap.SAME_START : Overlap.POSSIBLE;
        }
        // MPI forbids overlap; only arrays, which Open MPI's bindings copy, have always allowed it.
        return from.kind() == MemoryKind.HEAP && from.owner() == to.owner() ? Overlap.POSSIBLE : Overlap.NONE;
    }

    /** How the send and the receive buffer lie to each other. */
    enum Overlap {
        NONE,
        SAME_START,
        POSSIBLE
    }
}

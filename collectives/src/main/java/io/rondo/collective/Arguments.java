package io.rondo.collective;

import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Place;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.memory.MemoryKind;
import org.jspecify.annotations.Nullable;

/** The arguments of the call that is being made. One instance serves all calls on a communicator, so none allocates. */
@SuppressWarnings("ReferenceEquality") // Skips a collector's barrier, as Memory does.
final class Arguments {
    final Side send = new Side(Place.SEND);
    final Side receive = new Side(Place.RECEIVE);
    CollectiveKind kind = CollectiveKind.BARRIER;
    int root;

    @Nullable
    Reduction reduction;

    @Nullable
    Neighbors neighbors;

    /** Begins a call, and forgets the last. */
    Arguments of(CollectiveKind newKind, @Nullable Payload sendBuffer, @Nullable Payload receiveBuffer) {
        if (kind != newKind) {
            kind = newKind;
            reduction = null;
            neighbors = null;
            root = 0;
        }
        send.set(sendBuffer);
        receive.set(receiveBuffer);
        return this;
    }

    Arguments root(int newRoot) {
        root = newRoot;
        return this;
    }

    Arguments reducing(Reduction newReduction) {
        if (reduction != newReduction) {
            reduction = newReduction;
        }
        return this;
    }

    Arguments among(Neighbors newNeighbors) {
        neighbors = newNeighbors;
        return this;
    }

    Arguments sending(int @Nullable [] counts, int @Nullable [] displacements, Layout @Nullable [] layouts) {
        send.divide(counts, displacements, layouts);
        return this;
    }

    Arguments receiving(int @Nullable [] counts, int @Nullable [] displacements, Layout @Nullable [] layouts) {
        receive.divide(counts, displacements, layouts);
        return this;
    }

    boolean isCommutative() {
        return reduction == null || reduction.isCommutative();
    }

    boolean onDevice() {
        return send.onDevice() || receive.onDevice();
    }

    Overlap overlap() {
        Payload from = send.buffer;
        Payload to = receive.buffer;
        if (from == null || to == null) {
            return Overlap.NONE;
        }
        if (from.memory().startsWith(to.memory())) {
            return from.offset() == to.offset() ? Overlap.SAME_START : Overlap.POSSIBLE;
        }
        // MPI forbids overlap; only arrays, which Open MPI's bindings copy, have always allowed it.
        boolean sameArray = from.memory().kind() == MemoryKind.HEAP
                && from.memory().owner() == to.memory().owner();
        return sameArray ? Overlap.POSSIBLE : Overlap.NONE;
    }

    /** How the send and the receive buffer lie to each other. */
    enum Overlap {
        NONE,
        SAME_START,
        POSSIBLE
    }
}

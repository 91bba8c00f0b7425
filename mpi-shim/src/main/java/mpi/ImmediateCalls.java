package mpi;

import io.rondo.collective.ImmediateCollective;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.segment.SegmentQuota;
import io.rondo.comm.Communicator;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.FlightEvents;
import io.rondo.protocol.ImmediatePath;
import org.jspecify.annotations.Nullable;

/**
 * Offers the small blocking collectives of {@link Comm} to the {@link ImmediateCollective}. Each method returns false if
 * the call is not plain enough or has a mistake, and the general path must then be taken. Every method here is compiled
 * on the rank's own core before a program reaches its speed, so they are few and short.
 */
@SuppressWarnings("ReferenceEquality")
final class ImmediateCalls {
    private ImmediateCalls() {}

    static boolean barrier(@Nullable Communicator on) {
        CollectiveKind kind = CollectiveKind.BARRIER;
        ImmediateCollective path = on == null ? null : on.collectives.immediate(kind);
        return path != null
                && !FlightEvents.isOn()
                && path.run(kind.signature(-1, -1, -1, ValueOrder.UNKNOWN), null, 0, null, 0);
    }

    static boolean bcast(@Nullable Communicator on, @Nullable Object buffer, int count, Datatype type, int root) {
        if (on == null || root < 0 || root >= on.size) {
            return false;
        }
        long plain = Buffers.plain(buffer, count, type, root == on.rank ? Buffers.READ : Buffers.WRITTEN);
        Object in = root == on.rank ? buffer : null;
        Object out = root == on.rank ? null : buffer;
        ImmediateCollective path = plain >= 0 ? on.collectives.immediate(CollectiveKind.BCAST) : null;
        return path != null && path.run(signature(CollectiveKind.BCAST, root, type, plain), in, plain, out, plain);
    }

    /** An allGather or an allToAll. */
    static boolean exchange(
            @Nullable Communicator on,
            CollectiveKind kind,
            @Nullable Object in,
            @Nullable Object out,
            int count,
            Datatype type) {
        if (on == null || count <= 0 || count > SegmentQuota.SMALL_SLOT_BYTES || in == out) {
            return false;
        }
        long from = Buffers.plain(in, kind == CollectiveKind.ALLTOALL ? count * on.size : count, type, Buffers.READ);
        long to = Buffers.plain(out, count * on.size, type, Buffers.WRITTEN);
        ImmediateCollective path = (from | to) >= 0 ? on.collectives.immediate(kind) : null;
        return path != null && path.run(signature(kind, -1, type, from | to), in, from, out, to);
    }

    /** A reduce, or with a root of -1 an allReduce. The input is null in place. */
    static boolean reduce(
            @Nullable Communicator on,
            @Nullable Object in,
            @Nullable Object out,
            int count,
            Datatype type,
            Op op,
            int root) {
        if (on == null || op == null || type == null || type.number < 0 || (op.numberTypes >> type.number & 1) == 0) {
            return false;
        }
        CollectiveKind kind = root < 0 ? CollectiveKind.ALLREDUCE : CollectiveKind.REDUCE;
        boolean receives = root < 0 || root == on.rank;
        Object input = in == null ? out : in;
        Object output = receives ? out : null;
        long from = Buffers.plain(input, count, type, Buffers.REDUCED);
        long to = receives ? Buffers.plain(output, count, type, Buffers.REDUCED | Buffers.WRITTEN) : from;
        ImmediateCollective path =
                (from | to) >= 0 && in != out && root < on.size ? on.collectives.immediate(kind) : null;
        long signature = kind.signature(root, op.operator, type.number, ValueOrder.UNKNOWN);
        return path != null && path.run(signature, input, from, output, to);
    }

    private static long signature(CollectiveKind kind, int root, Datatype type, long plain) {
        ValueOrder order = (plain & ImmediatePath.NATIVE_ORDER) != 0 ? ValueOrder.NATIVE : ValueOrder.UNKNOWN;
        return kind.signature(root, -1, type.elementType == null ? -1 : type.elementType.ordinal(), order);
    }
}

package mpi;

import io.rondo.collective.ImmediateCollective;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.segment.SegmentQuota;
import io.rondo.comm.Communicator;
import io.rondo.datatype.ValueOrder;
import io.rondo.protocol.ImmediatePath;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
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
        return path != null && path.run(kind.signature(-1, -1, -1, ValueOrder.UNKNOWN), null, 0, null, 0);
    }

    static boolean bcast(@Nullable Communicator on, @Nullable Object buffer, int count, Datatype type, int root) {
        if (on == null || root < 0 || root >= on.size) {
            return false;
        }
        long plain = Buffers.plain(buffer, count, type, root != on.rank);
        Object in = root == on.rank ? buffer : null;
        Object out = root == on.rank ? null : buffer;
        ImmediateCollective path = (int) plain > 0 ? on.collectives.immediate(CollectiveKind.BCAST) : null;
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
        long from = Buffers.plain(in, kind == CollectiveKind.ALLTOALL ? count * on.size : count, type, false);
        long to = Buffers.plain(out, count * on.size, type, true);
        ImmediateCollective path = (int) from > 0 && (int) to > 0 ? on.collectives.immediate(kind) : null;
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
        long from = Buffers.plain(input, count, type, false);
        long to = receives ? Buffers.plain(output, count, type, true) : from;
        boolean plain = (int) from > 0 && (int) to > 0 && in != out && holds(input, type) && holds(output, type);
        ImmediateCollective path = plain && root < on.size ? on.collectives.immediate(kind) : null;
        long signature = kind.signature(root, op.operator, type.number, ValueOrder.UNKNOWN);
        return path != null && path.run(signature, input, from, output, to);
    }

    /** Whether {@link Buffers#checkOperand} would certainly accept a buffer. */
    private static boolean holds(@Nullable Object buffer, Datatype type) {
        if (buffer instanceof Buffer nio) {
            return nio instanceof ByteBuffer bytes
                    ? !type.wide || bytes.order() == ByteOrder.nativeOrder()
                    : NioBuffers.elementOf(nio).datatype.arrayType == type.arrayType;
        }
        return buffer == null || type.arrayType == null || buffer.getClass() == type.arrayType;
    }

    private static long signature(CollectiveKind kind, int root, Datatype type, long plain) {
        ValueOrder order = (plain & ImmediatePath.NATIVE_ORDER) != 0 ? ValueOrder.NATIVE : ValueOrder.UNKNOWN;
        return kind.signature(root, -1, type.elementType == null ? -1 : type.elementType.ordinal(), order);
    }
}

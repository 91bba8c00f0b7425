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
        long signature = CollectiveKind.BARRIER.signature(-1, -1, -1, ValueOrder.UNKNOWN);
        return on != null
                && on.collectives.immediate.run("barrier", CollectiveKind.BARRIER, signature, 0, null, 0, null, 0);
    }

    static boolean bcast(@Nullable Communicator on, @Nullable Object buffer, int count, Datatype type, int root) {
        if (on == null || root < 0 || root >= on.size) {
            return false;
        }
        boolean sends = root == on.rank;
        long plain = Buffers.plain(buffer, count, type, !sends);
        return (int) plain > 0
                && on.collectives.immediate.run(
                        "bcast",
                        CollectiveKind.BCAST,
                        signature(CollectiveKind.BCAST, root, type, plain),
                        (int) plain,
                        sends ? buffer : null,
                        plain,
                        sends ? null : buffer,
                        plain);
    }

    /** An allGather or an allToAll. */
    static boolean exchange(
            @Nullable Communicator on,
            String name,
            CollectiveKind kind,
            @Nullable Object sendBuf,
            @Nullable Object recvBuf,
            int count,
            Datatype type) {
        if (on == null || count <= 0 || count > SegmentQuota.SMALL_SLOT_BYTES || sendBuf == recvBuf) {
            return false;
        }
        long from = Buffers.plain(sendBuf, kind == CollectiveKind.ALLTOALL ? count * on.size : count, type, false);
        long to = Buffers.plain(recvBuf, count * on.size, type, true);
        return (int) from > 0
                && (int) to > 0
                && on.collectives.immediate.run(
                        name,
                        kind,
                        signature(kind, -1, type, from | to),
                        count * type.plainSize,
                        sendBuf,
                        from,
                        recvBuf,
                        to);
    }

    /** A reduce, or an allReduce with a root of -1. The send buffer is null in place. */
    static boolean reduce(
            @Nullable Communicator on,
            CollectiveKind kind,
            @Nullable Object sendBuf,
            @Nullable Object recvBuf,
            int count,
            @Nullable Datatype type,
            @Nullable Op op,
            int root) {
        boolean everywhere = kind == CollectiveKind.ALLREDUCE;
        if (on == null
                || op == null
                || type == null
                || type.number < 0
                || (op.numberTypes >> type.number & 1) == 0
                || sendBuf == recvBuf
                || (!everywhere && (root < 0 || root >= on.size))) {
            return false;
        }
        Object input = sendBuf == null ? recvBuf : sendBuf;
        Object output = everywhere || root == on.rank ? recvBuf : null;
        long from = Buffers.plain(input, count, type, false);
        long to = everywhere || root == on.rank ? Buffers.plain(output, count, type, true) : from;
        return (int) from > 0
                && (int) to > 0
                && holdsNumbers(input, type)
                && holdsNumbers(output, type)
                && on.collectives.immediate.run(
                        everywhere ? "allReduce" : "reduce",
                        kind,
                        kind.signature(root, op.operator, type.number, ValueOrder.UNKNOWN),
                        (int) from,
                        input,
                        from,
                        output,
                        to);
    }

    /** Whether {@link Buffers#checkOperand} would certainly accept a buffer. */
    private static boolean holdsNumbers(@Nullable Object buffer, Datatype type) {
        if (buffer instanceof ByteBuffer bytes) {
            return !type.wide || bytes.order() == ByteOrder.nativeOrder();
        }
        return buffer == null
                || type.arrayType == null
                || type.arrayType
                        == (buffer instanceof Buffer typed
                                ? NioBuffers.elementOf(typed).datatype.arrayType
                                : buffer.getClass());
    }

    private static long signature(CollectiveKind kind, int root, Datatype type, long plain) {
        ValueOrder order = (plain & ImmediatePath.NATIVE_ORDER) != 0 ? ValueOrder.NATIVE : ValueOrder.UNKNOWN;
        return kind.signature(root, -1, type.elementType == null ? -1 : type.elementType.ordinal(), order);
    }
}

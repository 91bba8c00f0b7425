package mpi;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.rma.Access;
import io.rondo.rma.Action;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One put, get or accumulate of a {@link Win} on the general path: its arguments as the program gave them, and their checks. */
@SuppressWarnings("ReferenceEquality") // Predefined operations and types are compared as constants.
final class WindowCall {
    private final WindowState state;
    private final String call;
    private final int rank;
    private final long displacement;
    private final Given target;

    private @Nullable Given operand;
    private @Nullable Given comparand;
    private @Nullable Given result;
    private boolean accumulates;
    private @Nullable Op op;

    /** On the buffers, once the access has started. */
    private @Nullable Lease lease;

    private record Given(
            @Nullable Object buffer, int count, @Nullable Datatype type) {}

    WindowCall(WindowState state, String call, int rank, long displacement, int count, Datatype type) {
        this.state = state;
        this.call = call;
        this.rank = rank;
        this.displacement = displacement;
        target = new Given(null, count, type);
    }

    WindowCall from(@Nullable Object buffer, int count, @Nullable Datatype type) {
        operand = new Given(buffer, count, type);
        return this;
    }

    WindowCall into(@Nullable Object buffer, int count, Datatype type) {
        result = new Given(buffer, count, type);
        return this;
    }

    /** Makes it an accumulate. With NO_OP the operand is not even looked at. */
    WindowCall by(Op operation) {
        accumulates = true;
        op = operation;
        operand = operation == MPI.NO_OP ? null : operand;
        return this;
    }

    /** Makes it a compare-and-swap. */
    WindowCall ifEqual(@Nullable Object buffer) {
        comparand = new Given(buffer, 1, target.type);
        return by(MPI.REPLACE);
    }

    void start() {
        run(false);
    }

    Request request() {
        Operation operation = run(true);
        return new Request(state, call, operation, lease);
    }

    private Operation run(boolean promptly) {
        Session session = Library.enter();
        try {
            state.requireOpen();
            return start(session, promptly);
        } catch (RondoException e) {
            throw state.raise(call + (rank == MPI.PROC_NULL ? " with PROC_NULL" : " with rank " + rank), e);
        } finally {
            session.exit();
        }
    }

    private Operation start(Session session, boolean promptly) {
        boolean isTarget = state.isTarget(rank);
        Layout layout = check(target);
        Action action = action();
        if (!isTarget) {
            return PointToPointCalls.NO_PEER;
        }
        Payload at = state.window.place(rank, displacement, layout, target.count);
        Payload from = operand == null ? null : resolve(session, operand, false, action);
        Payload compared = comparand == null ? null : resolve(session, comparand, false, action);
        Payload to = result == null ? null : resolve(session, result, true, action);
        long bytes = sizeOf(from, at, to);
        Lease taken = session.buffers.takeLease();
        Operation access = Operation.DONE;
        try {
            Payload sent = from != null && compared != null ? join(session, from, compared) : from;
            access = state.window.access(rank, new Access(action, at, bytes, sent, to), promptly, call);
            return access;
        } finally {
            lease = state.hold(access, taken);
        }
    }

    /** Checks the types against each other, and against the operation. */
    private Action action() {
        Datatype type = Buffers.present(target.type);
        for (Given other : new Given[] {operand, result}) {
            if (other != null) {
                check(other);
                checkSameBase(Buffers.present(other.type), type, other == result && accumulates);
            }
        }
        if (!accumulates) {
            return new Action(operand != null ? Action.PUT : Action.GET, Action.BYTES);
        } else if (comparand != null) {
            if (type.plainSize <= 0 || type.plainSize > Action.MOST_SWAPPED) {
                throw ErrorClass.TYPE.error("%s cannot be compared and swapped", type.describe());
            }
            return new Action(Action.COMPARE_AND_SWAP, Action.BYTES);
        } else if (op == null || (op.operator >= 0 && op.numberTypes == 0)) {
            throw ErrorClass.OP.error("a one-sided call takes only predefined operations");
        } else if (op == MPI.NO_OP && result == null) {
            throw ErrorClass.OP.error("MPI.NO_OP is only for calls that fetch");
        }
        BasicType element = type.uniform;
        if (op.operator >= 0) {
            if (element == null || (operand != null && Buffers.present(operand.type).uniform != element)) {
                throw ErrorClass.TYPE.error(
                        "origin and target must consist of one predefined datatype, the same for both");
            }
            Op.reduction(op, element.datatype);
        }
        return new Action(op.operator, element == null ? Action.BYTES : element.datatype.number);
    }

    /** A payload of the call's own, since the access may wait or outlast the call. */
    private Payload resolve(Session session, Given given, boolean written, Action action) {
        Datatype type = Buffers.present(given.type);
        if (action.operator() < 0 || given.count == 0) {
            Payload data = session.buffers.whole(given.buffer, written, given.count, type);
            if (data.bytes() > 0 && data.order().conflictsWith(state.window.orderAt(rank))) {
                throw ErrorClass.TYPE.error(
                        "the buffer and the target's window hold their values in different byte orders; make typed"
                                + " buffers with MPI.newIntBuffer and the like");
            }
            return new Payload().set(data);
        }
        Datatype element = Objects.requireNonNull(Buffers.present(target.type).uniform).datatype;
        Buffers.checkOperand(given.buffer, element, op);
        boolean bitwise = op == MPI.BAND || op == MPI.BOR || op == MPI.BXOR;
        if (element.wide
                && !state.window.isComputableAt(rank)
                && !(bitwise && state.window.orderAt(rank) == ValueOrder.UNKNOWN)) {
            throw ErrorClass.BUFFER.error(
                    "%s is accumulated in native byte order, but the target's window is a buffer in another; make that"
                            + " with MPI.newByteBuffer or the like, or call order(ByteOrder.nativeOrder()) on it first",
                    element.describe());
        }
        return new Payload().set(session.buffers.values(given.buffer, written, given.count, type));
    }

    /** As in a message, what is written may be larger than what is read. */
    private static long sizeOf(@Nullable Payload from, Payload at, @Nullable Payload to) {
        if (from != null && from.bytes() > at.bytes()) {
            throw ErrorClass.TRUNCATE.error("%d bytes do not fit the %d named at the target", from.bytes(), at.bytes());
        } else if (to != null && at.bytes() > to.bytes()) {
            throw ErrorClass.TRUNCATE.error("%d bytes do not fit the %d named at the origin", at.bytes(), to.bytes());
        } else if (from != null && to != null && from.bytes() != at.bytes()) {
            throw ErrorClass.COUNT.error("%d bytes cannot be accumulated into %d", from.bytes(), at.bytes());
        }
        return from != null ? from.bytes() : at.bytes();
    }

    private Payload join(Session session, Payload first, Payload second) {
        long bytes = first.bytes();
        Memory both = Memory.of(new byte[(int) (2 * bytes)]);
        session.finish(session.p2p.copy(first, Payload.of(both.slice(0, bytes))), call);
        session.finish(session.p2p.copy(second, Payload.of(both.slice(bytes, bytes))), call);
        return Payload.of(both);
    }

    private static Layout check(Given given) {
        Datatype.checkCount(given.count);
        return Buffers.layoutOf(given.type);
    }

    /** Programs for Open MPI expect Java's own exception, whatever the error handler. */
    private static void checkSameBase(Datatype origin, Datatype target, boolean takesBytes) {
        boolean same = origin.base.primitive == target.base.primitive
                || (origin.uniform != null && origin.uniform == target.uniform)
                || origin.base == BasicType.PACKED
                || target.base == BasicType.PACKED
                || (takesBytes && origin.base == BasicType.BYTE);
        if (!same) {
            throw new IllegalArgumentException("the origin's datatype is built from MPI." + origin.base
                    + " and the target's from MPI." + target.base + ", but both must be built from the same");
        }
    }
}

package mpi;

import io.rondo.collective.reduce.Reduction;
import io.rondo.comm.Communicator;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** The collectives of {@link Comm} that combine data. */
final class ReductionCalls {
    private ReductionCalls() {}

    static Request reduce(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            @Nullable Object recvBuf,
            int count,
            Datatype type,
            Op op,
            int root) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            boolean atRoot = RootedCalls.isRoot(on, root);
            Object own = !atRoot && sendBuf == null ? recvBuf : sendBuf;
            boolean sends = RootedCalls.hasBlock(on, root, isInPlace(on, sendBuf, recvBuf) ? null : own);
            Payload send = sends ? session.buffers.source(own, count, type) : null;
            Payload receive = atRoot ? session.buffers.target(recvBuf, count, type) : null;
            return ending.conclude(session, comm, call, on.team().reduce(send, receive, reduction(op, type), root));
        } catch (RondoException e) {
            throw comm.raise(call + RootedCalls.withRoot(root), e);
        } finally {
            session.exit();
        }
    }

    static Request allReduce(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            @Nullable Object recvBuf,
            int count,
            Datatype type,
            Op op) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            checkDistinct(sendBuf, recvBuf, count);
            Payload send = isInPlace(on, sendBuf, recvBuf) ? null : session.buffers.source(sendBuf, count, type);
            Payload receive = session.buffers.target(recvBuf, count, type);
            return ending.conclude(session, comm, call, on.team().allReduce(send, receive, reduction(op, type)));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request reduceScatter(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            @Nullable Object recvBuf,
            int[] recvCounts,
            Datatype type,
            Op op) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            long total = Blocks.total(recvCounts, on.local().size());
            Payload send = isInPlace(on, sendBuf, recvBuf) ? null : session.buffers.source(sendBuf, total, type);
            Payload receive = session.buffers.target(recvBuf, send == null ? total : recvCounts[on.rank()], type);
            return ending.conclude(
                    session, comm, call, on.team().reduceScatter(send, receive, recvCounts, reduction(op, type)));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request reduceScatterBlock(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            @Nullable Object recvBuf,
            int count,
            Datatype type,
            Op op) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            int parts = on.local().size();
            Payload send = isInPlace(on, sendBuf, recvBuf)
                    ? null
                    : session.buffers.source(sendBuf, (long) count * parts, type);
            Payload receive = Blocks.equal(session.buffers.target(recvBuf, 0, type), count, send == null ? parts : 1);
            return ending.conclude(
                    session, comm, call, on.team().reduceScatterBlock(send, receive, reduction(op, type)));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request scan(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            @Nullable Object recvBuf,
            int count,
            Datatype type,
            Op op) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            Payload send = isInPlace(on, sendBuf, recvBuf) ? null : session.buffers.source(sendBuf, count, type);
            Payload receive = session.buffers.target(recvBuf, count, type);
            return ending.conclude(session, comm, call, on.team().scan(send, receive, reduction(op, type)));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request exScan(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            @Nullable Object recvBuf,
            int count,
            Datatype type,
            Op op) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            Payload send = isInPlace(on, sendBuf, recvBuf) ? null : session.buffers.source(sendBuf, count, type);
            // Rank 0 receives nothing, so its buffer need not exist.
            boolean absent = on.rank() == 0 && recvBuf == null;
            Payload receive = absent && send != null ? send : session.buffers.target(recvBuf, count, type);
            return ending.conclude(session, comm, call, on.team().exScan(send, receive, reduction(op, type)));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static void reduceLocal(@Nullable Object inBuf, @Nullable Object inOutBuf, int count, Datatype type, Op op) {
        Session session = Library.enter();
        try {
            // Not the flyweights themselves: a program's own function may make calls that use them.
            Payload in = new Payload().set(session.buffers.source(inBuf, count, type));
            Payload inOut = new Payload().set(session.buffers.target(inOutBuf, count, type));
            session.finish(session.rank.collectives().reduceLocal(in, inOut, reduction(op, type)), "reduceLocal");
        } catch (RondoException e) {
            throw Library.raise("reduceLocal", e);
        } finally {
            session.exit();
        }
    }

    private static Reduction reduction(@Nullable Op op, Datatype type) {
        if (op == null) {
            throw ErrorClass.OP.error("the operation is null");
        }
        return op.reduction(type);
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean isInPlace(Communicator on, @Nullable Object sendBuf, @Nullable Object recvBuf) {
        return (sendBuf == null || sendBuf == recvBuf) && !on.isInter();
    }

    /** Open MPI refuses this one alias too. */
    @SuppressWarnings("ReferenceEquality")
    private static void checkDistinct(@Nullable Object sendBuf, @Nullable Object recvBuf, int count) {
        if (sendBuf == recvBuf && count > 1 && sendBuf instanceof Buffer buffer && buffer.isDirect()) {
            throw ErrorClass.BUFFER.error("one direct buffer is given twice: use the form with one buffer");
        }
    }
}

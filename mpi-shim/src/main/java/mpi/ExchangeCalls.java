package mpi;

import io.rondo.comm.Communicator;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.RondoException;
import org.jspecify.annotations.Nullable;

/** The collectives of {@link Comm} in which all ranks are alike, and nothing is combined. */
final class ExchangeCalls {
    private ExchangeCalls() {}

    static Request barrier(Comm comm, String call, Ending ending) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            return ending.conclude(session, comm, call, on.team().barrier());
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request allGather(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            Payload send = isInPlace(on, sendBuf) ? null : session.buffers.source(sendBuf, sendCount, sendType);
            Payload receive = Blocks.equal(
                    session.buffers.target(recvBuf, 0, recvType),
                    recvCount,
                    on.remote().size());
            return ending.conclude(session, comm, call, on.team().allGather(send, receive));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request allGatherv(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            Payload send = isInPlace(on, sendBuf) ? null : session.buffers.source(sendBuf, sendCount, sendType);
            Payload receive = Blocks.varied(
                    session.buffers.target(recvBuf, 0, recvType),
                    recvCounts,
                    recvDispls,
                    on.remote().size());
            return ending.conclude(session, comm, call, on.team().allGatherv(send, receive, recvCounts, recvDispls));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request allToAll(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            int peers = on.remote().size();
            Payload send = isInPlace(on, sendBuf)
                    ? null
                    : Blocks.equal(session.buffers.source(sendBuf, 0, sendType), sendCount, peers);
            Payload receive = Blocks.equal(session.buffers.target(recvBuf, 0, recvType), recvCount, peers);
            return ending.conclude(session, comm, call, on.team().allToAll(send, receive));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request allToAllv(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            int peers = on.remote().size();
            Payload send = isInPlace(on, sendBuf) && sendCounts == null
                    ? null
                    : Blocks.varied(session.buffers.source(sendBuf, 0, sendType), sendCounts, sendDispls, peers);
            Payload receive =
                    Blocks.varied(session.buffers.target(recvBuf, 0, recvType), recvCounts, recvDispls, peers);
            return ending.conclude(
                    session,
                    comm,
                    call,
                    on.team().allToAllv(send, sendCounts, sendDispls, receive, recvCounts, recvDispls));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request allToAllw(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype[] sendTypes,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype[] recvTypes) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            Layout[] sent = Blocks.layouts(sendTypes, sendCounts, on.remote().size());
            Layout[] received =
                    Blocks.layouts(recvTypes, recvCounts, on.remote().size());
            Payload send = Blocks.typed(session.buffers.source(sendBuf, 0, MPI.BYTE), sendCounts, sendDispls, sent);
            Payload receive =
                    Blocks.typed(session.buffers.target(recvBuf, 0, MPI.BYTE), recvCounts, recvDispls, received);
            return ending.conclude(
                    session,
                    comm,
                    call,
                    on.team().allToAllw(send, sendCounts, sendDispls, sent, receive, recvCounts, recvDispls, received));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    /** A null send buffer means in place, except on an intercommunicator, where it can only be an empty one. */
    private static boolean isInPlace(Communicator on, @Nullable Object sendBuf) {
        return sendBuf == null && !on.isInter();
    }
}

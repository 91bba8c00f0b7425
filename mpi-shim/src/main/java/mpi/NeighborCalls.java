package mpi;

import io.rondo.collective.Neighbors;
import io.rondo.comm.Communicator;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.RondoException;
import org.jspecify.annotations.Nullable;

/** The collectives of {@link Comm} among the neighbours in a topology. */
final class NeighborCalls {
    private NeighborCalls() {}

    static Request neighborAllGather(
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
            Neighbors neighbors = on.neighbors();
            Payload send = session.buffers.source(sendBuf, sendCount, sendType);
            Payload receive = Blocks.equal(
                    session.buffers.target(recvBuf, 0, recvType),
                    recvCount,
                    neighbors.sources().size());
            return ending.conclude(session, comm, call, on.team().neighborAllGather(neighbors, send, receive));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request neighborAllGatherv(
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
            Neighbors neighbors = on.neighbors();
            Payload send = session.buffers.source(sendBuf, sendCount, sendType);
            Payload receive = Blocks.varied(
                    session.buffers.target(recvBuf, 0, recvType),
                    recvCounts,
                    recvDispls,
                    neighbors.sources().size());
            return ending.conclude(
                    session,
                    comm,
                    call,
                    on.team().neighborAllGatherv(neighbors, send, receive, recvCounts, recvDispls));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request neighborAllToAll(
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
            Neighbors neighbors = on.neighbors();
            Payload send = Blocks.equal(
                    session.buffers.source(sendBuf, 0, sendType),
                    sendCount,
                    neighbors.destinations().size());
            Payload receive = Blocks.equal(
                    session.buffers.target(recvBuf, 0, recvType),
                    recvCount,
                    neighbors.sources().size());
            return ending.conclude(session, comm, call, on.team().neighborAllToAll(neighbors, send, receive));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }

    static Request neighborAllToAllv(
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
            Neighbors neighbors = on.neighbors();
            Payload send = Blocks.varied(
                    session.buffers.source(sendBuf, 0, sendType),
                    sendCounts,
                    sendDispls,
                    neighbors.destinations().size());
            Payload receive = Blocks.varied(
                    session.buffers.target(recvBuf, 0, recvType),
                    recvCounts,
                    recvDispls,
                    neighbors.sources().size());
            return ending.conclude(
                    session,
                    comm,
                    call,
                    on.team()
                            .neighborAllToAllv(
                                    neighbors, send, sendCounts, sendDispls, receive, recvCounts, recvDispls));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        } finally {
            session.exit();
        }
    }
}

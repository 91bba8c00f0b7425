package mpi;

import io.rondo.comm.Communicator;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import org.jspecify.annotations.Nullable;

/** The collectives of {@link Comm} that move data to or from a root. Each looks only at the arguments it needs. */
final class RootedCalls {
    private RootedCalls() {}

    static Request bcast(
            Comm comm, String call, Ending ending, @Nullable Object buf, int count, Datatype type, int root) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            Payload data = isRoot(on, root)
                    ? session.buffers.source(buf, count, type)
                    : isLeaf(on, root) ? session.buffers.target(buf, count, type) : null;
            return ending.conclude(session, comm, call, on.team().bcast(data, root));
        } catch (RondoException e) {
            throw comm.raise(call + withRoot(root), e);
        } finally {
            session.exit();
        }
    }

    static Request gather(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType,
            int root) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            boolean atRoot = isRoot(on, root);
            Object own = sendBuf != null || atRoot ? sendBuf : recvBuf;
            Payload send = hasBlock(on, root, own) ? session.buffers.source(own, sendCount, sendType) : null;
            Payload receive = atRoot
                    ? Blocks.equal(
                            session.buffers.target(recvBuf, 0, recvType),
                            recvCount,
                            on.remote().size())
                    : null;
            return ending.conclude(session, comm, call, on.team().gather(send, receive, root));
        } catch (RondoException e) {
            throw comm.raise(call + withRoot(root), e);
        } finally {
            session.exit();
        }
    }

    static Request gatherv(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            int sendCount,
            @Nullable Datatype sendType,
            @Nullable Object recvBuf,
            int @Nullable [] recvCounts,
            int @Nullable [] recvDispls,
            Datatype recvType,
            int root) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            boolean atRoot = isRoot(on, root);
            Payload send =
                    hasBlock(on, root, sendBuf) ? session.buffers.source(sendBuf, sendCount, ownType(sendType)) : null;
            Payload receive = atRoot
                    ? Blocks.varied(
                            session.buffers.target(recvBuf, 0, recvType),
                            recvCounts,
                            recvDispls,
                            on.remote().size())
                    : null;
            return ending.conclude(
                    session,
                    comm,
                    call,
                    on.team().gatherv(send, receive, atRoot ? recvCounts : null, atRoot ? recvDispls : null, root));
        } catch (RondoException e) {
            throw comm.raise(call + withRoot(root), e);
        } finally {
            session.exit();
        }
    }

    static Request scatter(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType,
            int root) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            boolean atRoot = isRoot(on, root);
            Object own = recvBuf != null || atRoot ? recvBuf : sendBuf;
            Payload send = atRoot
                    ? Blocks.equal(
                            session.buffers.source(sendBuf, 0, sendType),
                            sendCount,
                            on.remote().size())
                    : null;
            Payload receive = hasBlock(on, root, own) ? session.buffers.target(own, recvCount, recvType) : null;
            return ending.conclude(session, comm, call, on.team().scatter(send, receive, root));
        } catch (RondoException e) {
            throw comm.raise(call + withRoot(root), e);
        } finally {
            session.exit();
        }
    }

    static Request scatterv(
            Comm comm,
            String call,
            Ending ending,
            @Nullable Object sendBuf,
            int @Nullable [] sendCounts,
            int @Nullable [] sendDispls,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            @Nullable Datatype recvType,
            int root) {
        Session session = Library.enter();
        try {
            Communicator on = comm.communicator();
            boolean atRoot = isRoot(on, root);
            Payload send = atRoot
                    ? Blocks.varied(
                            session.buffers.source(sendBuf, 0, sendType),
                            sendCounts,
                            sendDispls,
                            on.remote().size())
                    : null;
            Payload receive =
                    hasBlock(on, root, recvBuf) ? session.buffers.target(recvBuf, recvCount, ownType(recvType)) : null;
            return ending.conclude(
                    session,
                    comm,
                    call,
                    on.team().scatterv(send, atRoot ? sendCounts : null, atRoot ? sendDispls : null, receive, root));
        } catch (RondoException e) {
            throw comm.raise(call + withRoot(root), e);
        } finally {
            session.exit();
        }
    }

    /** Checks the root, and returns whether this rank is it. */
    static boolean isRoot(Communicator on, int root) {
        boolean ourGroup = on.isInter() && (root == MPI.ROOT || root == MPI.PROC_NULL);
        if (!ourGroup && (root < 0 || root >= on.remote().size())) {
            throw ErrorClass.ROOT.error(
                    "there is no rank %d among %d", root, on.remote().size());
        }
        return root == (on.isInter() ? MPI.ROOT : on.rank());
    }

    /** Whether this rank has a block of its own to move. The root has none if it works in place or across a bridge. */
    static boolean hasBlock(Communicator on, int root, @Nullable Object ownBuffer) {
        return isLeaf(on, root) || (!on.isInter() && ownBuffer != null);
    }

    static String withRoot(int root) {
        return " with root " + (root == MPI.ROOT ? "ROOT" : root == MPI.PROC_NULL ? "PROC_NULL" : root);
    }

    private static boolean isLeaf(Communicator on, int root) {
        return on.isInter() ? root >= 0 : root != on.rank();
    }

    private static Datatype ownType(@Nullable Datatype type) {
        if (type == null) {
            throw ErrorClass.ARG.error("only the root can work in place: this rank must describe its own block");
        }
        return type;
    }
}

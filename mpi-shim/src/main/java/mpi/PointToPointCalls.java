package mpi;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.ImmediatePath;
import io.rondo.protocol.SendMode;
import org.jspecify.annotations.Nullable;

/**
 * The general path of the sends, receives and probes of {@link Comm}. Each spells out its try block, because a lambda would
 * be allocated.
 */
final class PointToPointCalls {
    /** Any operation with {@link MPI#PROC_NULL}. */
    static final Operation NO_PEER = Operation.finished(MPI.PROC_NULL);

    /** Up to this size an ibSend needs no attached buffer. Programs for Open MPI rely on that. */
    private static final int UNBUFFERED_BYTES = 64 << 10;

    private PointToPointCalls() {}

    static void send(
            Comm comm, String call, SendMode mode, @Nullable Object buf, int count, Datatype type, int dest, int tag) {
        Session session = Library.enter();
        try {
            Context context = comm.context();
            session.buffers.blocking = true;
            Payload data = outgoing(session, context, buf, count, type, dest, tag);
            session.finish(startSend(session, context, mode, data, dest, tag), call);
        } catch (RondoException e) {
            throw comm.raise(call + to(dest, tag), e);
        } finally {
            session.exit();
        }
    }

    static Request iSend(
            Comm comm, String call, SendMode mode, @Nullable Object buf, int count, Datatype type, int dest, int tag) {
        Session session = Library.enter();
        try {
            Context context = comm.context();
            Payload data = outgoing(session, context, buf, count, type, dest, tag);
            boolean unbuffered = mode == SendMode.BUFFERED
                    && data.bytes() <= UNBUFFERED_BYTES
                    && !session.p2p.buffered.hasRoomFor(data.bytes());
            Operation send = startSend(session, context, unbuffered ? SendMode.STANDARD : mode, data, dest, tag);
            if (unbuffered) {
                send.giveBackBuffers();
            }
            return session.request(comm, call, send);
        } catch (RondoException e) {
            throw comm.raise(call + to(dest, tag), e);
        } finally {
            session.exit();
        }
    }

    /** The buffer is resolved at once for its errors, and anew at each start: it may be staged, or on a stream. */
    static Prequest sendInit(
            Comm comm, String call, SendMode mode, @Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return comm.call(call + to(dest, tag), session -> {
            Context context = comm.context();
            outgoing(session, context, buf, count, type, dest, tag);
            Datatype kept = type.outliveFree();
            return new Prequest(
                    comm,
                    call + to(dest, tag),
                    () -> startSend(
                            session,
                            context,
                            mode,
                            outgoing(session, context, buf, count, kept, dest, tag),
                            dest,
                            tag));
        });
    }

    static Status recv(Comm comm, String call, @Nullable Object buf, int count, Datatype type, int source, int tag) {
        Session session = Library.enter();
        try {
            Context context = comm.context();
            session.buffers.blocking = true;
            Payload into = incoming(session, context, buf, count, type, source, tag);
            return session.finishWithStatus(startReceive(session, context, into, source, tag), call);
        } catch (RondoException e) {
            throw comm.raise(call + from(source, tag), e);
        } finally {
            session.exit();
        }
    }

    static Request iRecv(Comm comm, @Nullable Object buf, int count, Datatype type, int source, int tag) {
        Session session = Library.enter();
        try {
            Context context = comm.context();
            Payload into = incoming(session, context, buf, count, type, source, tag);
            return session.request(comm, "iRecv", startReceive(session, context, into, source, tag));
        } catch (RondoException e) {
            throw comm.raise("iRecv" + from(source, tag), e);
        } finally {
            session.exit();
        }
    }

    static Prequest recvInit(Comm comm, @Nullable Object buf, int count, Datatype type, int source, int tag) {
        String call = "recvInit" + from(source, tag);
        return comm.call(call, session -> {
            Context context = comm.context();
            incoming(session, context, buf, count, type, source, tag);
            Datatype kept = type.outliveFree();
            return new Prequest(
                    comm,
                    call,
                    () -> startReceive(
                            session, context, incoming(session, context, buf, count, kept, source, tag), source, tag));
        });
    }

    /** If the buffers are one, it sends from a packed copy, so that what arrives can go straight to its place. */
    @SuppressWarnings("ReferenceEquality")
    static Status sendRecv(
            Comm comm,
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            int dest,
            int sendTag,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType,
            int source,
            int recvTag) {
        boolean replaces = sendBuf == recvBuf && sendType == recvType;
        String call = replaces ? "sendRecvReplace" : "sendRecv";
        Context space = comm.contextOrNull();
        long room = Buffers.plain(recvBuf, recvCount, recvType, Buffers.WRITTEN);
        // A message that has left in one piece cannot make the ranks wait for each other.
        if (space != null
                && ImmediatePath.accepts(space, source, recvTag, room)
                && ImmediatePath.send(
                        space, dest, sendTag, sendBuf, Buffers.plain(sendBuf, sendCount, sendType, Buffers.READ))) {
            long found = ImmediatePath.receive(space, source, recvTag, recvBuf, room);
            return found >= 0
                    ? new Status(source, found)
                    : recv(comm, call, recvBuf, recvCount, recvType, source, recvTag);
        }
        Session session = Library.enter();
        Memory copy = null;
        try {
            Context context = comm.context();
            session.buffers.blocking = true;
            Payload data = outgoing(session, context, sendBuf, sendCount, sendType, dest, sendTag);
            Payload into = incoming(session, context, recvBuf, recvCount, recvType, source, recvTag);
            if (dest == source
                    && !replaces
                    && data.memory.onDevice()
                    && into.memory.onDevice()
                    && session.jointExchange().run(context, dest, sendTag, data, recvTag, into)) {
                return new Status(session.jointExchange());
            }
            // Both buffers are in use until both operations are done.
            Lease lease = session.buffers.takeLease();
            if (replaces || shareArray(data, into)) {
                into = new Payload().set(into);
                copy = session.p2p.blocks.take(data.bytes());
                Payload packed =
                        new Payload().set(copy, 0, Layout.BYTE, data.bytes()).inOrder(data.order());
                session.finish(session.p2p.copy(data, packed), call);
                data = packed;
            }
            Operation send = startSend(session, context, SendMode.STANDARD, data, dest, sendTag);
            Operation receive = startReceive(session, context, into, source, recvTag);
            session.settle(receive, true, call);
            session.settle(send, true, call);
            RondoException unsent = send.error();
            send.release();
            Status status = new Status(receive);
            Session.end(receive, lease);
            if (unsent != null) {
                throw unsent;
            }
            return status;
        } catch (RondoException e) {
            throw comm.raise(call + to(dest, sendTag) + " and" + from(source, recvTag), e);
        } finally {
            if (copy != null) {
                session.p2p.blocks.give(copy);
            }
            session.exit();
        }
    }

    /** Returns null if a test finds no match. A {@link Message} passes itself to claim what is found. */
    static @Nullable Status probe(
            Comm comm, String call, int source, int tag, boolean wait, @Nullable Message claimant) {
        Session session = Library.enter();
        try {
            Context context = comm.context();
            checkSource(context, source, tag);
            Operation probe =
                    source == MPI.PROC_NULL ? NO_PEER : session.p2p.probe(context, source, tag, claimant != null);
            if (!session.settle(probe, wait, call)) {
                probe.cancel();
                return null;
            }
            probe.releaseOrThrow();
            if (claimant != null) {
                claimant.claim(comm, probe);
            }
            return new Status(probe);
        } catch (RondoException e) {
            throw comm.raise(call + from(source, tag), e);
        } finally {
            session.exit();
        }
    }

    /** Whether both lie in the same part of one array. Open MPI copies arrays, so its programs get away with that. */
    private static boolean shareArray(Payload one, Payload other) {
        return one.bytes() > 0
                && other.bytes() > 0
                && one.memory.kind() == MemoryKind.HEAP
                && one.memory.overlaps(one.start(), one.end(), other.memory, other.start(), other.end());
    }

    private static void checkSource(Context context, int source, int tag) {
        if (tag != MPI.ANY_TAG) {
            checkTag(tag);
        }
        if (source != MPI.ANY_SOURCE) {
            checkPeer(context, source);
        }
    }

    static void checkTag(int tag) {
        if (tag < 0) {
            throw ErrorClass.TAG.error("the tag %d is negative", tag);
        }
    }

    static String from(int source, int tag) {
        return " from " + (source == MPI.ANY_SOURCE ? "any rank" : nameOf(source))
                + (tag == MPI.ANY_TAG ? " with any tag" : " with tag " + tag);
    }

    static String to(int dest, int tag) {
        return " to " + nameOf(dest) + " with tag " + tag;
    }

    private static String nameOf(int peer) {
        return peer == MPI.PROC_NULL ? "PROC_NULL" : "rank " + peer;
    }

    /** With PROC_NULL a buffer is never touched, so it need not hold what the count says. */
    static Payload outgoing(
            Session session, Context context, @Nullable Object buf, int count, Datatype type, int dest, int tag) {
        checkTag(tag);
        checkPeer(context, dest);
        return session.buffers.whole(buf, false, dest == MPI.PROC_NULL ? Math.min(count, 0) : count, type);
    }

    static Payload incoming(
            Session session, Context context, @Nullable Object buf, int count, Datatype type, int source, int tag) {
        checkSource(context, source, tag);
        return session.buffers.inbox(buf, source == MPI.PROC_NULL ? Math.min(count, 0) : count, type);
    }

    private static Operation startSend(
            Session session, Context context, SendMode mode, Payload data, int dest, int tag) {
        return dest == MPI.PROC_NULL ? NO_PEER : session.p2p.send(context, dest, tag, data, mode);
    }

    private static Operation startReceive(Session session, Context context, Payload into, int source, int tag) {
        return source == MPI.PROC_NULL ? NO_PEER : session.p2p.receive(context, source, tag, into);
    }

    private static void checkPeer(Context context, int peer) {
        if ((peer < 0 || peer >= context.size()) && peer != MPI.PROC_NULL) {
            throw ErrorClass.RANK.error("there is no rank %d among %d", peer, context.size());
        }
    }
}

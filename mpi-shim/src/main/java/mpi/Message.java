package mpi;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.progress.Operation;
import io.rondo.protocol.ProbeRequest;
import java.nio.Buffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that a probe has claimed, so that no other thread can receive it first. Can be used again and again. */
public final class Message {
    private Comm comm = MPI.COMM_WORLD;
    private @Nullable Operation claimed;

    /** A null message, ready for a probe. */
    public Message() {}

    /** Whether no message is claimed. */
    public boolean isNull() {
        return claimed == null;
    }

    /** Whether the last probe was for {@link MPI#PROC_NULL}, and its empty message is yet to be received. */
    public boolean isNoProc() {
        return claimed != null && claimed.source() == MPI.PROC_NULL;
    }

    /** Waits for a matching message and claims it. */
    public Status mProbe(int source, int tag, Comm comm) throws MPIException {
        return Objects.requireNonNull(PointToPointCalls.probe(comm, "mProbe", source, tag, true, this));
    }

    /** Claims a matching message if one has arrived; otherwise returns null. */
    public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
        return PointToPointCalls.probe(comm, "imProbe", source, tag, false, this);
    }

    /** Receives the claimed message. */
    public Status mRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return comm.callEvenIfFreed("mRecv", session -> {
            session.buffers.blocking = true;
            return session.finishWithStatus(receive(session, buf, count, type), "mRecv");
        });
    }

    /** Starts to receive the claimed message. */
    public Request imRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return comm.callEvenIfFreed(
                "imRecv", session -> session.request(comm, "imRecv", receive(session, buf, count, type)));
    }

    /** The same, with the signature that Open MPI has. */
    public Request imRecv(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return imRecv((Object) buf, count, type);
    }

    @Override
    public String toString() {
        Operation probe = claimed;
        return "Message[" + (probe == null ? "null" : new Status(probe)) + "]";
    }

    void claim(Comm on, Operation probe) {
        comm = on;
        claimed = probe;
    }

    private Operation receive(Session session, @Nullable Object buf, int count, Datatype type) {
        if (claimed == null) {
            throw ErrorClass.REQUEST.error("no message has been claimed by mProbe or imProbe");
        }
        Operation receive = PointToPointCalls.NO_PEER;
        if (claimed instanceof ProbeRequest probe) {
            Payload into = session.buffers.inbox(buf, count, type);
            receive = probe.receive(into);
        }
        claimed = null;
        return receive;
    }
}

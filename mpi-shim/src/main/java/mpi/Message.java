package mpi;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.Probe;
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
        return claimed instanceof NoPeer;
    }

    /** Waits for a matching message and claims it. */
    public Status mProbe(int source, int tag, Comm comm) throws MPIException {
        return awaitMatch(comm, "mProbe", source, tag, this);
    }

    /** Claims a matching message if one has arrived; otherwise returns null. */
    public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
        return probe(comm, "imProbe", source, tag, false, this);
    }

    /** Receives the claimed message. */
    public Status mRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return comm.callEvenIfFreed(
                "mRecv", session -> session.finishWithStatus(receive(session, buf, count, type), "mRecv"));
    }

    /** Starts to receive the claimed message. */
    public Request imRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return comm.callEvenIfFreed(
                "imRecv", session -> new Request(comm, "imRecv", receive(session, buf, count, type)));
    }

    /** The same, with the signature that Open MPI has. */
    public Request imRecv(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return imRecv((Object) buf, count, type);
    }

    static Status awaitMatch(Comm comm, String call, int source, int tag, @Nullable Message claimant) {
        return Objects.requireNonNull(probe(comm, call, source, tag, true, claimant));
    }

    /** All four probes: returns null if nothing matches yet, and hands a match to the claimant if there is one. */
    static @Nullable Status probe(
            Comm comm, String call, int source, int tag, boolean wait, @Nullable Message claimant) {
        Session session = Library.enter();
        try {
            Context context = comm.context();
            PointToPoint.checkSource(context, source, tag);
            Operation probe = source == MPI.PROC_NULL
                    ? NoPeer.DONE
                    : session.messenger.probe(context, source, tag, claimant != null);
            if (!session.settle(probe, wait, call)) {
                probe.cancel();
                probe.release();
                return null;
            }
            Status status = new Status(probe);
            if (claimant == null) {
                probe.release();
            } else {
                claimant.comm = comm;
                claimant.claimed = probe;
            }
            return status;
        } catch (RondoException e) {
            throw comm.raise(call + PointToPoint.from(source, tag), e);
        } finally {
            session.exit();
        }
    }

    private Operation receive(Session session, @Nullable Object buf, int count, Datatype type) {
        if (claimed == null) {
            throw ErrorClass.REQUEST.error("no message has been claimed by mProbe or imProbe");
        }
        Operation receive = NoPeer.DONE;
        if (claimed instanceof Probe probe) {
            Payload into = session.buffers.target(buf, count, type);
            receive = session.messenger.receive(probe, into);
            probe.release();
        }
        claimed = null;
        return receive;
    }
}

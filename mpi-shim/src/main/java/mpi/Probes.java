package mpi;

import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The probes of {@link Comm}, and those of {@link Message}, which passes itself to claim what is found. */
final class Probes {
    private Probes() {}

    static Status await(Comm comm, String call, int source, int tag, @Nullable Message claimant) {
        return Objects.requireNonNull(probe(comm, call, source, tag, true, claimant));
    }

    /** Returns null if nothing matches yet. */
    static @Nullable Status test(Comm comm, String call, int source, int tag, @Nullable Message claimant) {
        return probe(comm, call, source, tag, false, claimant);
    }

    private static @Nullable Status probe(
            Comm comm, String call, int source, int tag, boolean wait, @Nullable Message claimant) {
        Session session = Library.enter();
        try {
            Context context = comm.context();
            PointToPointCalls.checkSource(context, source, tag);
            Operation probe =
                    source == MPI.PROC_NULL ? NoPeer.DONE : session.p2p.probe(context, source, tag, claimant != null);
            if (!session.settle(probe, wait, call)) {
                probe.cancel();
                probe.release();
                return null;
            }
            Status status = new Status(probe);
            if (claimant == null) {
                probe.release();
            } else {
                claimant.claim(comm, probe);
            }
            return status;
        } catch (RondoException e) {
            throw comm.raise(call + PointToPointCalls.from(source, tag), e);
        } finally {
            session.exit();
        }
    }
}

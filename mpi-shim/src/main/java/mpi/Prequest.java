package mpi;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A persistent request: one send or receive that can be started, and completed, any number of times until it is freed. */
public final class Prequest extends Request {
    private @Nullable Supplier<Operation> starter;

    Prequest(Comm comm, String call, Supplier<Operation> starter) {
        super(comm.errors, call, null, null);
        this.starter = starter;
    }

    /** Starts the operation. The one started before must have been completed by a wait or a test. */
    public void start() throws MPIException {
        Session session = Library.enter();
        try {
            if (starter == null || isActive()) {
                throw ErrorClass.REQUEST.error("the request %s", isActive() ? "is still active" : "has been freed");
            }
            activate(starter.get(), session.buffers.takeLease());
        } catch (RondoException e) {
            throw raise("start", e);
        } finally {
            session.exit();
        }
    }

    /** Starts each of the requests, in order. */
    public static void startAll(Prequest[] requests) throws MPIException {
        Library.session();
        Completions.check("startAll", requests);
        for (Prequest request : requests) {
            request.start();
        }
    }

    @Override
    boolean canRestart() {
        return starter != null;
    }

    @Override
    void discard(Session session) {
        super.discard(session);
        starter = null;
    }
}

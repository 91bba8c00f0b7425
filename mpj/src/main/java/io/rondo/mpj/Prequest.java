package io.rondo.mpj;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A persistent request: one send or receive that can be started, and completed, any number of times. */
public final class Prequest extends Request {
    private @Nullable Supplier<Request> starter;

    Prequest(Supplier<Request> starter) {
        super(mpi.MPI.REQUEST_NULL, MPI.ANY_TAG);
        this.starter = starter;
    }

    /** Starts the operation. An earlier send need not have been completed, but an earlier receive must. */
    public void Start() throws MPIException {
        if (starter == null || (incoming != null && !core.isNull())) {
            throw new MPIException(
                    "MPI_ERR_REQUEST: the request " + (starter == null ? "has been freed" : "is still receiving"));
        }
        Request started = starter.get();
        core = started.core;
        incoming = started.incoming;
        sendTag = started.sendTag;
    }

    /** Starts each of the requests, in order. */
    public static void Startall(Prequest[] requests) throws MPIException {
        for (Prequest request : requests) {
            request.Start();
        }
    }

    /** Whether the request has been freed. */
    @Override
    public boolean Is_null() throws MPIException {
        return starter == null;
    }

    @Override
    public void Free() throws MPIException {
        super.Free();
        starter = null;
    }
}

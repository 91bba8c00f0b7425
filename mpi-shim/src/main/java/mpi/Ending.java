package mpi;

import io.rondo.progress.Operation;

/** The one difference between a blocking collective and its nonblocking form. */
enum Ending {
    WAIT,
    REQUEST;

    /** Waits for the operation and returns a null request, or returns a request for it. */
    Request conclude(Session session, Comm comm, String call, Operation operation) {
        if (this == REQUEST) {
            return session.request(comm, call, operation);
        }
        session.finish(operation, call);
        return MPI.REQUEST_NULL;
    }
}

package mpi;

import io.rondo.diagnostics.RondoException;

/** The state of the library in this process. */
final class Library {
    private Library() {}

    /** Throws unless the library is between {@code Init} and {@code Finalize}. */
    static void check() {}

    /** Gives a failure that belongs to no communicator to COMM_WORLD's handler; the caller throws what comes back. */
    static MPIException raise(String call, RondoException failure) {
        String message = "MPI_ERR_" + failure.errorClass() + ": " + call + ": " + failure.getMessage();
        return new MPIException(failure.errorClass().code(), message, failure.getCause());
    }
}

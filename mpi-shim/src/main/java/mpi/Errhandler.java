package mpi;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;

/** What happens when a call fails: {@link MPI#ERRORS_ARE_FATAL}, {@link MPI#ERRORS_ABORT} or {@link MPI#ERRORS_RETURN}. */
public final class Errhandler {
    private final String name;
    final boolean fatal;

    /** What has a handler, and a name for its messages. A request needs no more of its communicator than this. */
    interface Owner {
        /** Gives a failure to the handler; the caller throws what comes back. */
        MPIException raise(String call, RondoException failure);
    }

    Errhandler(String name, boolean fatal) {
        this.name = name;
        this.fatal = fatal;
    }

    @Override
    public String toString() {
        return "MPI." + name;
    }

    /** Handles a failure of {@code call}: ends the job, or returns the exception for the caller to throw. */
    MPIException handle(String call, RondoException failure) {
        if (failure.errorClass == ErrorClass.OP && failure.getCause() != null) {
            rethrow(failure.getCause());
        }
        int errorClass = failure.errorClass.code;
        String message = "MPI_ERR_" + failure.errorClass + ": " + call + ": " + failure.getMessage();
        // A listener thread that is left waiting when the ranks finalize is no reason to end a job that is ending well.
        boolean leftBehind = failure.errorClass == ErrorClass.FINALIZED
                && (Thread.currentThread().isDaemon() || Library.finalized);
        if (!leftBehind) {
            report(errorClass, message);
        }
        return new MPIException(errorClass, message, failure.getCause());
    }

    /** What a program's own {@link UserFunction} threw is no MPI error: it reaches the caller as it is. */
    private static void rethrow(Throwable thrown) {
        if (thrown instanceof RuntimeException exception && !(thrown instanceof RondoException)) {
            throw exception;
        }
        if (thrown instanceof Error error) {
            throw error;
        }
    }

    /** Ends the job if errors are fatal. */
    void report(int errorClass, String message) {
        if (fatal && Library.session != null) {
            Library.session().rank.abort(errorClass, message);
        }
    }
}

package mpi;

import org.jspecify.annotations.Nullable;

/**
 * An MPI call failed. Most failures end the job instead, unless the communicator's error handler is
 * {@code MPI.ERRORS_RETURN}.
 *
 * <p>It is unchecked, so that calls fit in lambdas, and still declared, so that programs that catch it compile.
 */
public final class MPIException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** One of the {@code MPI.ERR_} constants, or 0. */
    private final int errorClass;

    /** An exception with error class and code 0. */
    public MPIException(String message) {
        this(0, message, null);
    }

    /** An exception with error class and code 0. */
    public MPIException(Throwable cause) {
        super(cause);
        errorClass = 0;
    }

    MPIException(int errorClass, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.errorClass = errorClass;
    }

    /** One of the {@code MPI.ERR_} constants, or 0 for a call made before {@code Init} or after {@code Finalize}. */
    public int getErrorClass() {
        return errorClass;
    }

    /** The same as {@link #getErrorClass}: there are no finer codes. */
    public int getErrorCode() {
        return errorClass;
    }
}

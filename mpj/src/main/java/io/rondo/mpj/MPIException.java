package io.rondo.mpj;

import org.jspecify.annotations.Nullable;

/** An MPI call failed. It is unchecked, and still declared, so that programs compile whether or not they catch it. */
public class MPIException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public MPIException() {}

    public MPIException(String message) {
        super(message);
    }

    public MPIException(Throwable cause) {
        super(cause);
    }

    /** For Rondo's core, which throws this class in place of its own. The message names the error class. */
    public MPIException(int errorClass, String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}

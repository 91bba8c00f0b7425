package io.rondo.diagnostics;

/** A failure whose message is fit for the user. Package {@code mpi} hands it to the error handler in force. */
public final class RondoException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final ErrorClass errorClass;

    public RondoException(ErrorClass errorClass, String message) {
        super(message);
        this.errorClass = errorClass;
    }

    public RondoException(ErrorClass errorClass, String message, Throwable cause) {
        super(message, cause);
        this.errorClass = errorClass;
    }

    /** For code whose every failure must reach the program, or other ranks. */
    public static RondoException of(Throwable thrown) {
        ErrorClass errorClass = thrown instanceof OutOfMemoryError ? ErrorClass.NO_MEM : ErrorClass.INTERN;
        return thrown instanceof RondoException known
                ? known
                : new RondoException(errorClass, thrown.toString(), thrown);
    }
}

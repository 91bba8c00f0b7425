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
}

package io.rondo.usage;

/** A command cannot do as it was asked. The message is one line for the user. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public CommandException(String message) {
        super(message);
    }
}

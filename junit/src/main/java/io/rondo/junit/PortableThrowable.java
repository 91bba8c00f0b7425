package io.rondo.junit;

import java.io.IOException;
import java.io.Serializable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.ValueWrapper;

/** What a rank threw: the object itself, and for when that cannot be serialized, a likeness made of standard classes. */
final class PortableThrowable implements Serializable {
    private static final long serialVersionUID = 1;

    /** Causes may form a cycle. */
    private static final int MOST_CAUSES = 20;

    private final byte[] original;
    private final Throwable likeness;

    PortableThrowable(Throwable thrown) {
        byte[] serialized;
        try {
            serialized = RankConnection.serialize(thrown);
        } catch (IOException | RuntimeException | StackOverflowError e) {
            serialized = new byte[0];
        }
        original = serialized;
        likeness = likenessOf(thrown, MOST_CAUSES);
    }

    Throwable get(ClassLoader loader) {
        try {
            return (Throwable) RankConnection.deserialize(original, loader);
        } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError | StackOverflowError e) {
            return likeness;
        }
    }

    /**
     * A throwable with this prefix, and the other's message and stack. It is an assertion's if the other is, so that build
     * tools count it as a failure, and IDEs show how the values differ.
     */
    static Throwable restate(
            String prefix, Throwable other, @Nullable Throwable cause, UnaryOperator<ValueWrapper> values) {
        Throwable copy;
        if (other instanceof AssertionFailedError failed && failed.isExpectedDefined() && failed.isActualDefined()) {
            copy = new AssertionFailedError(
                    prefix + failed.getMessage(),
                    values.apply(failed.getExpected()),
                    values.apply(failed.getActual()),
                    cause);
        } else if (other instanceof AssertionError) {
            copy = new AssertionFailedError(prefix + (other.getMessage() == null ? other : other.getMessage()), cause);
        } else {
            copy = new RuntimeException(prefix + other, cause);
        }
        copy.setStackTrace(other.getStackTrace());
        return copy;
    }

    private static Throwable likenessOf(Throwable thrown, int causes) {
        Throwable cause = thrown.getCause();
        return restate(
                "",
                thrown,
                cause == null || causes == 0 ? null : likenessOf(cause, causes - 1),
                value -> ValueWrapper.create(value.getStringRepresentation()));
    }
}

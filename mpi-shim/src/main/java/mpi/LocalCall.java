package mpi;

import io.rondo.diagnostics.RondoException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a call that involves no communicator: it needs a running library, and its failures go to COMM_WORLD's handler. */
final class LocalCall {
    private LocalCall() {}

    static <T extends @Nullable Object> T get(String call, Supplier<T> body) {
        Library.check();
        try {
            return body.get();
        } catch (RondoException failure) {
            throw Library.raise(call, failure);
        }
    }

    static void run(String call, Runnable body) {
        get(call, () -> {
            body.run();
            return true;
        });
    }
}

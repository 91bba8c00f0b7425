package io.rondo.dynamic;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Work that blocks, done on a thread of its own. The rank's messages go on meanwhile, and no interrupt closes a socket. */
final class BlockingCall<T> extends Operation {
    private final String awaited;
    private @Nullable T result;

    private BlockingCall(String awaited) {
        this.awaited = awaited;
    }

    /**
     * Needs the rank's lock, and gives it up while it waits.
     *
     * @param awaited completes "it has waited for" in the report of a stall
     */
    static <T> T run(ProgressEngine progress, String call, String awaited, Callable<T> work) {
        BlockingCall<T> operation = new BlockingCall<>(awaited);
        Thread thread = new Thread(() -> operation.perform(progress, work), "rondo-" + call);
        thread.setDaemon(true);
        thread.start();
        progress.await(operation, call);
        operation.releaseOrThrow();
        return Objects.requireNonNull(operation.result);
    }

    @Override
    public String describe() {
        return awaited;
    }

    private void perform(ProgressEngine progress, Callable<T> work) {
        try {
            result = work.call();
        } catch (RondoException e) {
            fail(e);
        } catch (Exception | Error e) {
            fail(new RondoException(ErrorClass.OTHER, e.toString(), e));
        }
        progress.enterQuietly();
        try {
            complete();
        } finally {
            progress.exit();
        }
    }
}

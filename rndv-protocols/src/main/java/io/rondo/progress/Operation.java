package io.rondo.progress;

import io.rondo.diagnostics.RondoException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Something that a rank has started and can wait for. Used only between {@link ProgressEngine#enter} and its exit. */
public abstract class Operation {
    private boolean done;
    private boolean released;

    /** Spares the others a call that the compiler could not inline. */
    private boolean pooled;

    private @Nullable RondoException error;
    private @Nullable Thread waiter;

    public final boolean isDone() {
        return done;
    }

    /** Why it failed, if it is done and did. */
    public final @Nullable RondoException error() {
        return error;
    }

    /** Gives the operation up, for reuse. One that is not done yet still runs to its end. The last call on it. */
    public final void release() {
        if (!done) {
            released = true;
        } else if (pooled) {
            recycle();
        }
    }

    /** {@link #release} for an operation that is done, which then throws its failure if it has one. */
    public final void releaseOrThrow() {
        RondoException failure = error;
        release();
        if (failure != null) {
            throw failure;
        }
    }

    /** Ends the operation as cancelled if it has had no effect yet; otherwise it goes on as usual. */
    public void cancel() {}

    public boolean isCancelled() {
        return false;
    }

    /** What this is and what it waits for, in words, for a report of a hang. */
    public abstract String describe();

    /** Makes an operation from a pool new again. Only after this is {@link #recycle} called. */
    protected final void restart() {
        pooled = true;
        done = false;
        released = false;
        error = null;
    }

    /** Records a failure that the waiter will see. The operation must still {@link #complete}. */
    protected final void fail(RondoException cause) {
        if (error == null) {
            error = cause;
        }
    }

    /** Ends the operation. It may be reused at once, so the caller must not touch it afterwards. */
    protected final void complete() {
        done = true;
        if (waiter != null) {
            LockSupport.unpark(waiter);
        }
        if (released && pooled) {
            recycle();
        }
    }

    /** Called once the operation is both done and released: let go of buffers, and return to a pool. */
    protected void recycle() {}

    final void wakeOnCompletion(@Nullable Thread thread) {
        waiter = thread;
    }
}

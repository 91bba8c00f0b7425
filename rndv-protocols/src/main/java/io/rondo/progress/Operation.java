package io.rondo.progress;

import io.rondo.diagnostics.RondoException;
import java.util.BitSet;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Something that a rank has started and can wait for, and then its status. Used only with the rank's lock held. */
public abstract class Operation {
    /** Stands for every operation that was over before the call that started it returned. */
    public static final Operation DONE = finished(-1);

    // The status. A source and a tag of -1 are MPI's "any", which is what an operation without a message reports.
    protected int source = -1;
    protected int tag = -1;
    protected long bytes;
    protected int stamp;
    protected boolean cancelled;

    boolean done;

    /** The thread that is parked until this is done. */
    @Nullable
    Thread waiter;

    /** How many threads wait for this. Another thread may release it meanwhile, and it must not be reused under them. */
    int waiters;

    private boolean released;
    private @Nullable RondoException error;
    private @Nullable Listener listener;
    private int index;

    /** Hears which of many operations are done, so that nobody need search for them. */
    public interface Listener {
        void onDone(int index);
    }

    /** An operation that is done, with this source in its status. It may be shared and released any number of times. */
    public static Operation finished(int statusSource) {
        Operation operation = new Operation() {
            @Override
            public String describe() {
                return "nothing";
            }
        };
        operation.source = statusSource;
        operation.done = true;
        return operation;
    }

    public final boolean isDone() {
        return done;
    }

    /** The sender's rank in the context. */
    public final int source() {
        return source;
    }

    public final int tag() {
        return tag;
    }

    /** How much was received. */
    public final long bytes() {
        return bytes;
    }

    /** What the sender put in the envelope; see {@code Payload.stamp}. */
    public final int stamp() {
        return stamp;
    }

    public final boolean isCancelled() {
        return cancelled;
    }

    /** Why it failed, if it is done and did. */
    public final @Nullable RondoException error() {
        return error;
    }

    /** Gives the operation up, for reuse. One that is not done yet still runs to its end. The last call on it. */
    public final void release() {
        released = true;
        listener = null;
        recycleIfUnused();
    }

    /** {@link #release} for an operation that is done, which then throws its failure if it has one. */
    public final void releaseOrThrow() {
        RondoException failure = error;
        recycle();
        if (failure != null) {
            throw failure;
        }
    }

    /** Has a listener told this index when the operation is done, in place of any earlier one. */
    public final void reportTo(Listener newListener, int newIndex) {
        listener = newListener;
        index = newIndex;
    }

    /**
     * Ends the operation as cancelled if it has had no effect yet, and otherwise lets it finish. Either way a wait for it
     * then returns whatever other ranks' programs do.
     */
    public void cancel() {}

    /** Brings the end about as soon as may be, since the program wants its buffers back. A send still arrives. */
    public void giveBackBuffers() {
        cancel();
    }

    /** Called about twice a second while somebody waits for this in vain, to ask other ranks what they are doing. */
    public void checkPeers() {
        Operation inner = waitsFor();
        if (inner != null) {
            inner.checkPeers();
        }
    }

    /**
     * Why the operation can never end, if that is known; asked as often as {@link #checkPeers}. That is no error until a
     * thread blocks on it, since the program may still cancel it.
     */
    public @Nullable RondoException deadEnd() {
        Operation inner = waitsFor();
        return inner == null ? null : inner.deadEnd();
    }

    /** Whether it is known that it cannot end unless one of some ranks makes another call. */
    public boolean isHeldUpBy(BitSet worldRanks) {
        Operation inner = waitsFor();
        return inner != null && inner.isHeldUpBy(worldRanks);
    }

    /** Ends the operation with the error of its {@link #deadEnd}. */
    public void giveUp(RondoException cause) {
        Operation inner = waitsFor();
        if (inner != null) {
            inner.giveUp(cause);
        } else {
            fail(cause);
            complete();
        }
    }

    /** What this is and what it waits for, in words, for a report of a hang. */
    public abstract String describe();

    /** Another operation that this one is waiting for, if any. That one then answers all questions about peers. */
    protected @Nullable Operation waitsFor() {
        return null;
    }

    /** Makes an operation that was recycled new again. */
    protected final void restart() {
        done = false;
        released = false;
        cancelled = false;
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
        Listener told = listener;
        if (told != null) {
            listener = null;
            told.onDone(index);
        }
        recycleIfUnused();
    }

    final void recycleIfUnused() {
        if (done && released && waiters == 0) {
            released = false;
            recycle();
        }
    }

    /** Called once the operation is both done and released: let go of buffers, and return to a pool. */
    protected void recycle() {}
}

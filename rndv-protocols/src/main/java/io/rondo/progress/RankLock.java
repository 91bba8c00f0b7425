package io.rondo.progress;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.AbstractQueuedLongSynchronizer;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread at a time use a rank, at every thread level. Without a rival it costs a few atomic instructions.
 * The state is the holder's thread id. It is reentrant, since a user's function may call the library.
 */
@SuppressWarnings("serial") // Never serialised.
public final class RankLock extends AbstractQueuedLongSynchronizer {
    /** Holders stay only briefly, so trying again soon beats being put to sleep. */
    private static final int TRIES = 200;

    private static final long FREE = 0;

    /** How often the program's threads have taken the lock. */
    int entries;

    /** Whether several of the program's threads have ever taken it. */
    boolean shared;

    /** How many threads have given it up in the middle of a call. */
    int suspended;

    /** Set while threads wait for the lock, so that a holder that only polls lets them in. */
    volatile boolean contended;

    @Nullable
    LockBypass bypass;

    private final AtomicInteger rivals = new AtomicInteger();
    private long lastUser;
    private int nesting;

    RankLock() {}

    public void lock() {
        long thread = Thread.currentThread().getId();
        if (!compareAndSetState(FREE, thread)) {
            if (getState() == thread) {
                nesting++;
                return;
            }
            contend(thread);
        }
        shutOutBypass(true, true);
        entries++;
        if (lastUser != thread) {
            shared |= lastUser != FREE;
            lastUser = thread;
        }
    }

    public void unlock() {
        if (nesting > 0) {
            nesting--;
            return;
        }
        try {
            if (bypass != null) {
                bypass.admit();
            }
        } finally {
            free();
        }
    }

    /** Says that several threads have used the rank, some of them without the lock. */
    public void noteShared() {
        shared = true;
    }

    /** Takes the lock without counting as a call of the program's. */
    void lockQuietly() {
        long thread = Thread.currentThread().getId();
        if (!tryAcquire(thread)) {
            contend(thread);
        }
        shutOutBypass(true, false);
    }

    boolean tryLockQuietly() {
        if (!tryAcquire(Thread.currentThread().getId())) {
            return false;
        }
        boolean alone = shutOutBypass(false, false);
        if (!alone) {
            free();
        }
        return alone;
    }

    /** Lets other threads in, however often this one has locked. Returns what {@link #resume} needs. */
    int suspend() {
        int held = nesting;
        nesting = 0;
        suspended++;
        unlock();
        return held;
    }

    void resume(int held) {
        lockQuietly();
        suspended--;
        nesting = held;
    }

    @Override
    protected boolean tryAcquire(long thread) {
        return getState() == FREE && compareAndSetState(FREE, thread);
    }

    /** {@link #free} has freed the lock already, and only needs a queued thread woken. */
    @Override
    protected boolean tryRelease(long unused) {
        return true;
    }

    private boolean shutOutBypass(boolean wait, boolean forProgram) {
        return bypass == null || bypass.shutOut(wait, forProgram);
    }

    private void free() {
        setState(FREE);
        if (contended) {
            release(FREE);
        }
    }

    private void contend(long thread) {
        rivals.incrementAndGet();
        contended = true;
        int tries = 0;
        while (!tryAcquire(thread)) {
            if (++tries % TRIES == 0 && tryQueueing(thread)) {
                break;
            }
            Thread.onSpinWait();
        }
        // In this order, so that a rival who comes meanwhile is either counted here or sets the flag afterwards.
        contended = false;
        if (rivals.decrementAndGet() > 0) {
            contended = true;
        }
    }

    /** A thread that has given up the lock in the middle of a call must get it back, even on a full heap. */
    private boolean tryQueueing(long thread) {
        try {
            acquire(thread);
            return true;
        } catch (OutOfMemoryError noPlaceInQueue) {
            return false;
        }
    }

    /** Native code that uses a rank without its {@link RankLock}, and that is shut out for as long as anybody holds that. */
    public interface LockBypass {
        /**
         * Called when the lock has been taken, which would stay so if this threw.
         *
         * @param wait whether to wait for a native call that is under way; if not, and there is one, this returns false
         * @param forProgram whether the caller is one of the program's threads
         */
        boolean shutOut(boolean wait, boolean forProgram);

        /** Called before the lock is given up. */
        void admit();

        /** A number that changes whenever a call without the lock leaves something pending. Needs no lock. */
        long starts();

        /** Whether such a thing may be waiting for the next holder of the lock. */
        boolean isPending();
    }
}

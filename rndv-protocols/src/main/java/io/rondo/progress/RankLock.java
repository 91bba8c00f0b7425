package io.rondo.progress;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.AbstractQueuedLongSynchronizer;

/**
 * Lets one thread at a time use a rank, at every thread level. Without a rival it costs one atomic instruction each way.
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
        setState(FREE);
        if (contended) {
            release(FREE);
        }
    }

    /** Takes the lock without counting as a call of the program's. */
    void lockQuietly() {
        if (!tryLockQuietly()) {
            contend(Thread.currentThread().getId());
        }
    }

    boolean tryLockQuietly() {
        return tryAcquire(Thread.currentThread().getId());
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

    /** {@link #unlock} has freed the lock already, and only needs a queued thread woken. */
    @Override
    protected boolean tryRelease(long unused) {
        return true;
    }

    private void contend(long thread) {
        rivals.incrementAndGet();
        contended = true;
        int tries = 0;
        while (!tryAcquire(thread)) {
            if (++tries == TRIES) {
                acquire(thread);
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
}

package io.rondo.progress;

import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Lets one thread at a time use a rank. For a program that promised to do so anyway, it does nothing. */
final class RankLock {
    /** Holders stay only briefly, so trying again soon beats being put to sleep. */
    private static final int TRIES = 200;

    private final @Nullable ReentrantLock lock;

    RankLock(boolean multithreaded) {
        this.lock = multithreaded ? new ReentrantLock() : null;
    }

    boolean isReal() {
        return lock != null;
    }

    boolean isContended() {
        return lock != null && lock.hasQueuedThreads();
    }

    @SuppressWarnings("LockNotBeforeTry") // The caller has the finally block.
    void lock() {
        if (lock != null) {
            for (int i = 0; i < TRIES; i++) {
                if (lock.tryLock()) {
                    return;
                }
                Thread.onSpinWait();
            }
            lock.lock();
        }
    }

    void unlock() {
        if (lock != null) {
            lock.unlock();
        }
    }

    /** Lets other threads in, however often this one has locked. Returns what {@link #resume} needs. */
    int suspend() {
        int holds = lock == null ? 0 : lock.getHoldCount();
        for (int i = 0; i < holds; i++) {
            unlock();
        }
        return holds;
    }

    void resume(int holds) {
        for (int i = 0; i < holds; i++) {
            lock();
        }
    }
}

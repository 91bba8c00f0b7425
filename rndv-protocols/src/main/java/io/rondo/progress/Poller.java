package io.rondo.progress;

import io.rondo.os.Linux;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A platform thread that polls while other threads are parked in a wait. A waiter cannot do that itself for long: it
 * may be a virtual thread, whose sleep in a system call would hold up the others of its carrier.
 */
final class Poller {
    private final Tasks tasks;
    private final RankLock lock;
    private final Idler idler;
    private @Nullable Thread thread;
    private int parkedWaiters;
    private boolean stopped;

    Poller(Tasks tasks, RankLock lock, Idler idler) {
        this.tasks = tasks;
        this.lock = lock;
        this.idler = idler;
    }

    void addWaiter() {
        if (thread == null) {
            thread = new Thread(this::run, "rondo-progress");
            thread.setDaemon(true);
            thread.start();
        }
        if (parkedWaiters++ == 0) {
            LockSupport.unpark(thread);
        }
    }

    boolean hasWaiters() {
        return parkedWaiters > 0;
    }

    void removeWaiter() {
        parkedWaiters--;
    }

    /** Ends the thread, and waits until it has let go of the rank. Its sleep must already have been ended. */
    void stop() {
        stopped = true;
        Thread running = thread;
        if (running != null) {
            int holds = lock.suspend();
            while (running.isAlive()) {
                LockSupport.unpark(running);
                LockSupport.parkNanos(100_000);
            }
            lock.resume(holds);
        }
    }

    private void run() {
        lock.lock();
        try {
            while (!stopped) {
                if (parkedWaiters == 0) {
                    // A task that prepared for a sleep learns only from a poll that it is over.
                    tasks.poll();
                    int holds = lock.suspend();
                    LockSupport.park();
                    lock.resume(holds);
                    idler.reset();
                } else {
                    step();
                }
            }
        } finally {
            lock.unlock();
        }
    }

    private void step() {
        if (tasks.poll()) {
            idler.reset();
        } else {
            idler.pause();
        }
        if (lock.isContended()) {
            int holds = lock.suspend();
            Linux.yieldCore();
            lock.resume(holds);
        }
    }
}

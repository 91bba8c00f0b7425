package io.rondo.progress;

import io.rondo.os.Linux;
import io.rondo.transport.Doorbell;
import io.rondo.transport.Pollable;

/**
 * What the polling thread does between polls that found nothing: it spins, then yields its core, then sleeps until a
 * peer wakes it. Yielding matters even with a core per rank, since the compiler and the collector share that core.
 */
final class Idler {
    /** Reading the clock takes as long as a few polls, and most waits end before this many. */
    private static final int SPINS_PER_CLOCK_READ = 64;

    /** The first sleep is short because a wake-up can be missed (see {@link Doorbell}); the limit, to notice stalls. */
    private static final long FIRST_SLEEP_NANOS = 1_000_000;

    private static final long LONGEST_SLEEP_NANOS = 200_000_000;

    private static final long SLOW_YIELD_NANOS = 1_000_000;
    private static final long CROWDED_NANOS = 50_000_000;

    private final Tasks tasks;
    private final RankLock lock;
    private final Doorbell doorbell;
    private final long spinNanos;
    private final long sleepAfterNanos;
    private final int[] descriptors = new int[8];

    private int spins;
    private boolean timing;
    private long idleSince;
    private long sleepNanos;
    private long crowdedUntil = System.nanoTime();

    Idler(Tasks tasks, RankLock lock, Doorbell doorbell, long spinNanos, long yieldNanos) {
        this.tasks = tasks;
        this.lock = lock;
        this.doorbell = doorbell;
        this.spinNanos = spinNanos;
        this.sleepAfterNanos = spinNanos + yieldNanos;
    }

    /** Starts over, since something happened. */
    void reset() {
        spins = spinNanos == 0 ? 0 : SPINS_PER_CLOCK_READ;
        timing = false;
    }

    /** Pauses once, with other threads let in if it is for long. Returns the nanoseconds idle so far, roughly. */
    long pause() {
        if (spins > 0) {
            spins--;
            Thread.onSpinWait();
            return 0;
        }
        return pauseByTheClock();
    }

    private long pauseByTheClock() {
        long now = System.nanoTime();
        if (!timing) {
            timing = true;
            idleSince = now;
            sleepNanos = FIRST_SLEEP_NANOS;
        }
        long idle = now - idleSince;
        if (idle < spinNanos) {
            spins = SPINS_PER_CLOCK_READ;
        } else if ((idle < sleepAfterNanos && now - crowdedUntil >= 0) || !sleep()) {
            yieldCore(now);
        }
        return idle;
    }

    /**
     * Yielding to a busy program costs a whole time slice, and two ranks that keep doing so never run at the same time.
     * A sleeper gets its core back as soon as it is woken, so after one slow yield we sleep instead for a while.
     */
    private void yieldCore(long now) {
        int holds = lock.suspend();
        Linux.yieldCore();
        long back = System.nanoTime();
        lock.resume(holds);
        if (back - now > SLOW_YIELD_NANOS) {
            crowdedUntil = back + CROWDED_NANOS;
        }
    }

    /** Returns false if some task needs polling to go on. */
    private boolean sleep() {
        descriptors[0] = doorbell.announceSleep();
        try {
            if (tasks.poll()) {
                reset();
                return true;
            }
            int count = tasks.prepareToSleep(descriptors, 1);
            if (count == Pollable.STAY_AWAKE) {
                return false;
            }
            int holds = lock.suspend();
            boolean woken = Linux.awaitReadable(descriptors, count, sleepNanos) > 0;
            lock.resume(holds);
            if (woken) {
                doorbell.silence();
            }
            sleepNanos = woken ? FIRST_SLEEP_NANOS : Math.min(2 * sleepNanos, LONGEST_SLEEP_NANOS);
            return true;
        } finally {
            doorbell.announceAwake();
        }
    }
}

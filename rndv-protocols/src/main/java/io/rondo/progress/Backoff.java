package io.rondo.progress;

import io.rondo.os.Linux;
import io.rondo.transport.Pollable;

/**
 * What the polling thread does between polls that found nothing: it spins, then yields its core, then sleeps until a peer
 * wakes it. Yielding matters even with a core per rank, since the compiler and the collector share that core.
 */
final class Backoff {
    /** Reading the clock takes as long as a few polls, and most waits end before this many. */
    private static final int SPINS_PER_CLOCK_READ = 64;

    /** A sleep ends after this at the latest, so that a stall is noticed. */
    private static final long LONGEST_SLEEP_NANOS = 200_000_000;

    /** A sleep begins with a nap, since the writer of a frame may have missed its announcement: see {@code doorbell.h}. */
    private static final long NAP_NANOS = 1_000_000;

    private static final long SLOW_YIELD_NANOS = 1_000_000;
    private static final long CROWDED_NANOS = 50_000_000;

    /** Whether a thread is in {@link #sleep}, with the lock given up. */
    boolean sleeping;

    private final ProgressEngine engine;

    private final int[] descriptors = new int[8];
    private int spins;
    private boolean timing;
    private long idleSince;
    private long crowdedUntil = System.nanoTime();

    Backoff(ProgressEngine engine) {
        this.engine = engine;
    }

    /** Starts over, since something happened. */
    void reset() {
        spins = engine.spinMicros == 0 ? 0 : SPINS_PER_CLOCK_READ;
        timing = false;
    }

    /** Pauses once. Returns the time, or 0 if the pause was too short to be worth reading the clock. */
    long pause() {
        if (spins > 0) {
            spins--;
            Thread.onSpinWait();
            return 0;
        }
        long now = System.nanoTime();
        if (!timing) {
            timing = true;
            idleSince = now;
        }
        long idleMicros = (now - idleSince) / 1000;
        if (idleMicros < engine.spinMicros && !engine.lock.shared) {
            spins = SPINS_PER_CLOCK_READ;
        } else if ((idleMicros < engine.sleepAfterMicros && now - crowdedUntil >= 0) || !sleep()) {
            yieldCore(now);
        }
        return now;
    }

    /** Sleeps until there may be work, with other threads let in. Returns false if some task needs polling to go on. */
    boolean sleep() {
        descriptors[0] = engine.doorbell.announceSleep();
        try {
            for (long nanos = NAP_NANOS; !engine.poll(); nanos = LONGEST_SLEEP_NANOS) {
                int count = engine.prepareToSleep(descriptors, 1);
                if (count == Pollable.STAY_AWAKE) {
                    return false;
                }
                sleeping = true;
                int entries = engine.lock.entries;
                int held = engine.lock.suspend();
                boolean woken = Linux.awaitReadable(descriptors, count, nanos) > 0;
                engine.lock.resume(held);
                if (woken) {
                    engine.doorbell.silence();
                }
                if (woken || nanos == LONGEST_SLEEP_NANOS || entries != engine.lock.entries) {
                    return true;
                }
            }
            reset();
            return true;
        } finally {
            sleeping = false;
            engine.doorbell.announceAwake();
        }
    }

    /**
     * Yielding to a busy program costs a whole time slice, and two ranks that keep doing so never run at the same time.
     * A sleeper gets its core back as soon as it is woken, so after one slow yield we sleep instead for a while.
     */
    private void yieldCore(long now) {
        engine.letOthersIn();
        long back = System.nanoTime();
        if (back - now > SLOW_YIELD_NANOS) {
            crowdedUntil = back + CROWDED_NANOS;
        }
    }
}

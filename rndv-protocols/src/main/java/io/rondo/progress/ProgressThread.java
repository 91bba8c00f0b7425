package io.rondo.progress;

import java.util.concurrent.locks.LockSupport;

/**
 * Runs the {@link ProgressEngine} while work is pending and no thread of the program does. It is started with the first
 * such work, and is parked whenever there is none.
 *
 * <p>It often shares the rank's only core, where waking it costs as much as dozens of messages, and most programs come
 * back for their operations within microseconds. So it naps before it looks, and stays on duty meanwhile: a call pays for
 * waking it once a nap at most.
 */
final class ProgressThread extends Thread {
    private static final long FIRST_NAP_NANOS = 1_000_000;
    /** For a program that keeps doing its own polling. */
    private static final long LONGEST_NAP_NANOS = 4_000_000;
    /**
     * For one in the middle of immediate calls, which taking the lock would put on the general path. It outlasts a time slice
     * of the compiler's, and delays only a peer whose send is synchronous or has filled the ring. It is not for a rank that
     * serves others, since immediate calls that never wait do not see their requests.
     */
    private static final long BYPASS_NAP_NANOS = 8_000_000;
    /** For work that needs polls and cannot announce its end, such as a kernel. */
    private static final long SHORTEST_NAP_NANOS = 50_000;

    /** Written with the lock held, as is the next. */
    volatile boolean onDuty;

    /** Whether parked threads rely on it, in which case it does not nap. */
    volatile boolean urgent;

    private final ProgressEngine engine;
    private volatile boolean stopped;

    ProgressThread(ProgressEngine engine) {
        super(null, null, "rondo-progress", 0, false);
        this.engine = engine;
        setDaemon(true);
    }

    void stopSoon() {
        stopped = true;
        LockSupport.unpark(this);
    }

    @Override
    public void run() {
        RankLock lock = engine.lock;
        long nap = FIRST_NAP_NANOS;
        while (!stopped) {
            if (!onDuty) {
                LockSupport.park();
                interrupted(); // A program that interrupts all its threads must not turn our parking into spinning.
                nap = Math.max(nap, FIRST_NAP_NANOS);
                continue;
            }
            boolean napsBriefly = engine.shortNaps > 0;
            if (napsBriefly) {
                engine.shortNaps--;
                nap = SHORTEST_NAP_NANOS;
            }
            int entries = lock.entries;
            long starts = bypassStarts();
            long end = System.nanoTime() + nap;
            for (long left = nap; left > 0 && !urgent && !stopped; left = end - System.nanoTime()) {
                LockSupport.parkNanos(left);
                interrupted();
            }
            nap = Math.min(2 * nap, LONGEST_NAP_NANOS);
            if (urgent) {
                lock.lockQuietly();
            } else if (bypassStarts() != starts && engine.services == 0) {
                nap = BYPASS_NAP_NANOS;
                continue;
            } else if ((napsBriefly && lock.entries != entries) || !lock.tryLockQuietly()) {
                continue;
            }
            try {
                if (!stopped && engine.pollInBackground(entries)) {
                    nap = SHORTEST_NAP_NANOS;
                }
            } finally {
                lock.unlock();
            }
        }
    }

    private long bypassStarts() {
        return engine.lock.bypass == null ? 0 : engine.lock.bypass.starts();
    }
}

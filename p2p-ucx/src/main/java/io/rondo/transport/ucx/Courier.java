package io.rondo.transport.ucx;

import io.rondo.os.Linux;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread that sees frames off while the program is outside the library. A send ends when its frames are published, but
 * UCX holds them back until it has connected and the network has room, and does nothing unless it is called.
 *
 * <p>The rank and the courier use the worker by turns. Only the rank puts the courier on duty, and only a round takes it
 * off again, so a rank that finds it off duty needs no lock.
 */
final class Courier implements AutoCloseable {
    private static final long ROUND_NANOS = 5_000_000;

    private final BooleanSupplier round;

    /** Taking and leaving this costs one atomic instruction, half of what a monitor does. */
    private final AtomicBoolean taken = new AtomicBoolean();

    private @Nullable Thread thread;
    private volatile boolean onDuty;
    private volatile boolean closed;

    /** Takes the work of one round, which returns whether there is more to do without a pause. */
    Courier(BooleanSupplier round) {
        this.round = round;
    }

    /** Keeps the courier away until {@link #admit}, which must be given the result. */
    boolean exclude() {
        if (!onDuty) {
            return false;
        }
        take();
        return true;
    }

    void admit(boolean excluded) {
        if (excluded) {
            taken.setRelease(false);
        }
    }

    /** Has rounds made until {@link #dismiss}. It must be the last thing that the rank does before {@link #admit}. */
    void summon() {
        if (!onDuty) {
            onDuty = true;
            wake();
        }
    }

    /** For a round to call, as the last thing that it does. */
    void dismiss() {
        onDuty = false;
    }

    /** Ends the thread. No round starts after this. */
    @Override
    public void close() {
        take();
        closed = true;
        admit(true);
        LockSupport.unpark(thread);
    }

    private void wake() {
        if (thread == null) {
            thread = new Thread(this::run, "rondo-ucx");
            thread.setDaemon(true);
            thread.start();
        }
        LockSupport.unpark(thread);
    }

    /** The pause comes first, or a rank that sees its own frames off would wake this thread for each of them. */
    private void run() {
        while (!closed) {
            if (onDuty) {
                LockSupport.parkNanos(ROUND_NANOS);
                makeRounds();
            } else {
                LockSupport.park();
            }
        }
    }

    private void makeRounds() {
        for (boolean more = true; more; ) {
            take();
            try {
                more = !closed && round.getAsBoolean();
            } finally {
                admit(true);
            }
        }
    }

    private void take() {
        while (taken.getAndSet(true)) {
            Linux.yieldCore();
        }
    }
}

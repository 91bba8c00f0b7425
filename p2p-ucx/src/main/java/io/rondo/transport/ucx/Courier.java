package io.rondo.transport.ucx;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread that sees frames off while the program is outside the library. A send ends when its frames are published, but
 * UCX holds them back until it has connected and the network has room, and does nothing unless it is called.
 */
final class Courier implements AutoCloseable {
    private static final long ROUND_NANOS = 5_000_000;

    private final BooleanSupplier round;
    private @Nullable Thread thread;
    private volatile boolean onDuty;
    private volatile boolean closed;

    /** Takes the work of one round, which returns whether there is more to do without a pause. */
    Courier(BooleanSupplier round) {
        this.round = round;
    }

    /** Has rounds made until {@link #dismiss}. */
    void summon() {
        if (onDuty) {
            return;
        }
        onDuty = true;
        if (thread == null) {
            thread = new Thread(this::run, "rondo-ucx");
            thread.setDaemon(true);
            thread.start();
        }
        LockSupport.unpark(thread);
    }

    void dismiss() {
        onDuty = false;
    }

    /** Ends the thread; a round may still be under way. */
    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        while (!closed) {
            if (!onDuty) {
                LockSupport.park();
            } else if (!round.getAsBoolean()) {
                LockSupport.parkNanos(ROUND_NANOS);
            }
        }
    }
}

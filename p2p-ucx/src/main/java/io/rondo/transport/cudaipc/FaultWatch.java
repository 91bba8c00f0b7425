package io.rondo.transport.cudaipc;

import io.rondo.cuda.GpuContext;
import io.rondo.diagnostics.RondoException;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Finds out that a kernel has faulted in a context with enqueued calls, whose streams then never get further. Only the driver can
 * tell, and it does not answer while the program frees memory. So this has a thread that nothing else needs. It asks only
 * once a call has stood still, since under compute-sanitizer the question itself may wait for all streams.
 */
final class FaultWatch {
    private static final long CHECK_NANOS = 1_000_000_000;

    private final Collection<EnqueuedCall> calls;
    private final Consumer<RondoException> onFault;
    private final Thread thread = new Thread(this::run, "rondo-fault-watch");

    /** The calls of the last check. */
    private Set<EnqueuedCall> earlier = Set.of();

    /** Guarded by this. */
    private boolean closed;

    FaultWatch(Collection<EnqueuedCall> calls, Consumer<RondoException> onFault) {
        this.calls = calls;
        this.onFault = onFault;
        thread.setDaemon(true);
        thread.start();
    }

    /** Afterwards it asks nothing of the driver. */
    synchronized void close() {
        closed = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        try {
            do {
                LockSupport.parkNanos(CHECK_NANOS);
            } while (check());
        } catch (RondoException fault) {
            onFault.accept(fault);
        }
    }

    /** Returns whether to go on. */
    private synchronized boolean check() {
        if (!closed) {
            Set<EnqueuedCall> pending = Set.copyOf(calls);
            pending.stream()
                    .filter(earlier::contains)
                    .map(EnqueuedCall::gpu)
                    .distinct()
                    .forEach(GpuContext::checkForFault);
            earlier = pending;
        }
        return !closed;
    }
}

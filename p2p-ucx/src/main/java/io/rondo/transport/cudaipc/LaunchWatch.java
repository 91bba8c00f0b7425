package io.rondo.transport.cudaipc;

import io.rondo.cuda.GpuContext;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the deadlock in which CUDA keeps one of the library's copies behind a stream that waits in an enqueued call. It has a
 * thread of its own and reads only shared memory, since the thread that polls may be stuck in the launch, with the rank's lock.
 */
final class LaunchWatch {
    private static final int CHECKS = 20;

    /** Those that a stream has yet to pass, oldest first. */
    final Queue<EnqueuedCall> calls = new ConcurrentLinkedQueue<>();

    private final long limitNanos;
    private final Consumer<RondoException> onDeadlock;
    private final Thread thread = new Thread(this::run, "rondo-launch-watch");

    // Guarded by this.
    private boolean closed;
    private @Nullable EnqueuedCall suspect;
    private long finishedLaunch;
    private long since;

    LaunchWatch(long limitNanos, Consumer<RondoException> onDeadlock) {
        this.limitNanos = limitNanos;
        this.onDeadlock = onDeadlock;
        thread.setDaemon(true);
        thread.start();
    }

    /** Afterwards it reads no memory of the calls. */
    synchronized void close() {
        closed = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        while (check(System.nanoTime())) {
            LockSupport.parkNanos(limitNanos / CHECKS);
        }
    }

    /** Returns whether to go on. */
    @SuppressWarnings("ReferenceEquality")
    private synchronized boolean check(long now) {
        EnqueuedCall waiting = closed ? null : findSuspect();
        long finished = waiting == null ? 0 : waiting.gpu().flags.lastFinishedLaunch();
        if (waiting == null || waiting != suspect || finished != finishedLaunch) {
            suspect = waiting;
            finishedLaunch = finished;
            since = now;
        } else if (now - since >= limitNanos) {
            onDeadlock.accept(ErrorClass.OTHER.error(
                    "CUDA has kept a copy for a message behind a stream that waits in an enqueued call, for %d s. It does so"
                            + " after loading a kernel, during cuMemFree, and when many streams wait. Call"
                            + " StreamComm.synchronize() before those, set CUDA_MODULE_LOADING=EAGER, or raise"
                            + " CUDA_DEVICE_MAX_CONNECTIONS",
                    limitNanos / 1_000_000_000));
            return false;
        }
        return !closed;
    }

    private @Nullable EnqueuedCall findSuspect() {
        for (EnqueuedCall call : calls) {
            GpuContext gpu = call.gpu();
            if (gpu.copyStream.isRunning() && call.isWaiting()) {
                return call;
            }
        }
        return null;
    }
}

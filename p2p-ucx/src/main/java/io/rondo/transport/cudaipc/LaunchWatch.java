package io.rondo.transport.cudaipc;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the deadlock in which CUDA keeps one of the library's copies, or a call that a poll makes, behind a stream that waits in
 * an enqueued call. It has a thread of its own and takes no lock, since the thread that polls may be stuck with the rank's.
 */
final class LaunchWatch {
    private static final int CHECKS = 20;

    /** Those that a stream has yet to pass, oldest first. */
    final Queue<EnqueuedCall> calls = new ConcurrentLinkedQueue<>();

    private final long limitNanos;
    private final LongSupplier runningPoll;
    private final Consumer<RondoException> onDeadlock;
    private final FaultWatch faults;
    private final Thread thread = new Thread(this::run, "rondo-launch-watch");

    // Guarded by this.
    private boolean closed;
    private @Nullable EnqueuedCall suspect;
    private long mark;
    private long since;

    /** Takes what tells the number of the poll that is under way, or 0 between polls. */
    LaunchWatch(long limitNanos, LongSupplier runningPoll, Consumer<RondoException> onDeadlock) {
        this.limitNanos = limitNanos;
        this.runningPoll = runningPoll;
        this.onDeadlock = onDeadlock;
        faults = new FaultWatch(calls, onDeadlock);
        thread.setDaemon(true);
        thread.start();
    }

    /** Afterwards it reads no memory of the calls. */
    synchronized void close() {
        faults.close();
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
        long poll = runningPoll.getAsLong();
        EnqueuedCall waiting = closed ? null : findSuspect(poll != 0);
        long latest = waiting == null
                ? 0
                : waiting.gpu().copyStream.isRunning() ? waiting.gpu().flags.lastFinishedLaunch() : -poll;
        if (waiting == null || waiting != suspect || latest != mark) {
            suspect = waiting;
            mark = latest;
            since = now;
        } else if (now - since >= limitNanos) {
            onDeadlock.accept(ErrorClass.OTHER.error(
                    "CUDA has kept work for a message behind a stream that waits in an enqueued call, for %d s. It does so"
                            + " after loading a kernel, during cuMemFree, and when many streams wait. Call"
                            + " StreamComm.synchronize() before those, set CUDA_MODULE_LOADING=EAGER, or raise"
                            + " CUDA_DEVICE_MAX_CONNECTIONS",
                    limitNanos / 1_000_000_000));
            return false;
        }
        return !closed;
    }

    private @Nullable EnqueuedCall findSuspect(boolean inPoll) {
        for (EnqueuedCall call : calls) {
            if ((inPoll || call.gpu().copyStream.isRunning()) && call.isWaiting()) {
                return call;
            }
        }
        return null;
    }
}

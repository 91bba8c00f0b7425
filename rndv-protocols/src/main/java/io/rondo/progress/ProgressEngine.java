package io.rondo.progress;

import io.rondo.config.Settings;
import io.rondo.diagnostics.FlightEvents;
import io.rondo.os.Linux;
import io.rondo.transport.Doorbell;
import io.rondo.transport.Pollable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One rank's progress engine. Nothing advances by itself: a thread that waits for an operation polls all of the rank's
 * tasks until that operation is done.
 */
public final class ProgressEngine {
    private static final @Nullable Operation[] NONE = {};

    /** Roughly, with the lock given up between them. */
    private static final int POLLS_PER_MICROSECOND = 10;

    private final Alarms alarms;
    private final Doorbell doorbell;
    private final Tasks tasks;
    private final RankLock lock;
    private final Idler idler;
    private final Poller poller;
    private final long spinPolls;
    private final long stallNanos;
    private final boolean abortOnStall;
    private long fruitlessTests;

    /**
     * Makes an engine with no tasks.
     *
     * @param multithreaded whether several threads may use the rank at once
     * @param oversubscribed whether ranks have to share cores, which makes spinning a waste
     */
    public ProgressEngine(
            Settings settings, Doorbell doorbell, Alarms alarms, boolean multithreaded, boolean oversubscribed) {
        this.alarms = alarms;
        this.doorbell = doorbell;
        tasks = new Tasks(alarms);
        lock = new RankLock(multithreaded);
        long spinMicros = settings.get(ProgressSettings.SPIN).orElse(oversubscribed ? 0 : 100);
        // The poller spins with the lock held, so among several threads it yields instead.
        long spinNanos = multithreaded ? 0 : 1000 * spinMicros;
        idler = new Idler(tasks, lock, doorbell, spinNanos, 1000L * settings.get(ProgressSettings.YIELD));
        spinPolls = 1 + POLLS_PER_MICROSECOND * spinMicros;
        poller = new Poller(tasks, lock, idler);
        Duration timeout = settings.get(ProgressSettings.STALL_TIMEOUT);
        stallNanos = timeout.isZero() ? Long.MAX_VALUE : timeout.toNanos();
        abortOnStall = settings.get(ProgressSettings.STALL_ABORT);
    }

    /** Takes the rank for this thread. Everything else of the rank is used between this and {@link #exit}. */
    public void enter() {
        lock.lock();
    }

    public void exit() {
        if (lock.isReal()) {
            // The poller may sleep in the belief that there is nothing to do, which this thread may have changed.
            if (poller.hasWaiters()) {
                doorbell.ring();
            }
            lock.unlock();
        }
    }

    public void add(Pollable task) {
        tasks.add(task);
    }

    public void remove(Pollable task) {
        tasks.remove(task);
    }

    /** Polls every task once, and returns whether any had work. */
    public boolean poll() {
        return tasks.poll();
    }

    /**
     * Polls for a caller that tests instead of waiting, most often in a loop. Like a waiter it must let others have its
     * core now and then, since what it looks for may have to come from them. Other threads may use the rank meanwhile.
     */
    public void pollOrYield() {
        if (tasks.poll()) {
            // After a lull a poll takes only the first frame, and a test should see all that had come before it.
            tasks.poll();
            fruitlessTests = 0;
        } else if (++fruitlessTests == spinPolls) {
            fruitlessTests = 0;
            int holds = lock.suspend();
            if (lock.isReal()) {
                Thread.yield(); // Only this gives a virtual thread's carrier to another.
            }
            Linux.yieldCore();
            lock.resume(holds);
        }
    }

    /** Polls one task, for a caller that must not have the others run under its feet. */
    public void pollOnly(Pollable task) {
        try {
            task.poll();
        } catch (RuntimeException | Error e) {
            alarms.fail(e);
            throw e;
        }
    }

    /**
     * Waits until an operation is done. Other threads may use the rank meanwhile.
     *
     * @param call the user's call, for the report of a hang and for Flight Recorder
     */
    public void await(Operation operation, String call) {
        if (!operation.isDone() || FlightEvents.isOn()) {
            await(operation, NONE, 0, call);
        }
    }

    /** Waits until one of the first {@code count} operations is done, and returns its index. Nulls are skipped. */
    public int awaitAny(@Nullable Operation[] operations, int count, String call) {
        await(null, operations, count, call);
        return firstDone(operations, count);
    }

    /** Stops the thread that polls for parked waiters, if there is one. */
    public void close() {
        doorbell.ring();
        poller.stop();
    }

    /** Waits for {@code one} or for any of the others. They come apart so that waiting for one needs no array. */
    private void await(@Nullable Operation one, @Nullable Operation[] others, int count, String call) {
        if (FlightEvents.isOn()) {
            FlightEvents.Call.record(call, () -> awaitUnrecorded(one, others, count, call));
        } else {
            awaitUnrecorded(one, others, count, call);
        }
    }

    private void awaitUnrecorded(@Nullable Operation one, @Nullable Operation[] others, int count, String call) {
        if (lock.isReal()) {
            awaitAmongThreads(one, others, count, call);
            return;
        }
        idler.reset();
        boolean reported = false;
        while (!isAnyDone(one, others, count)) {
            if (tasks.poll()) {
                idler.reset();
            } else if (idler.pause() >= stallNanos && !reported) {
                reportStall(call, listOf(one, others, count));
                reported = true;
            }
        }
    }

    /** Polls for a while, with other threads let in between polls, and then leaves that to the poller. */
    private void awaitAmongThreads(@Nullable Operation one, @Nullable Operation[] others, int count, String call) {
        for (int polls = 0; !isAnyDone(one, others, count); polls++) {
            if (polls == spinPolls || lock.isContended()) {
                park(listOf(one, others, count), call);
            } else if (!tasks.poll()) {
                int holds = lock.suspend();
                Thread.onSpinWait();
                lock.resume(holds);
            }
        }
    }

    private void park(List<Operation> operations, String call) {
        operations.forEach(operation -> operation.wakeOnCompletion(Thread.currentThread()));
        poller.addWaiter();
        long start = System.nanoTime();
        long patience = stallNanos;
        boolean interrupted = false;
        while (operations.stream().noneMatch(Operation::isDone)) {
            long left = patience - (System.nanoTime() - start);
            if (left <= 0) {
                reportStall(call, operations);
                patience = Long.MAX_VALUE;
            }
            doorbell.ring();
            int holds = lock.suspend();
            LockSupport.parkNanos(left);
            // An MPI call cannot be abandoned, and parking does not work while the flag is set.
            interrupted |= Thread.interrupted();
            lock.resume(holds);
        }
        poller.removeWaiter();
        operations.forEach(operation -> operation.wakeOnCompletion(null));
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void reportStall(String call, List<Operation> operations) {
        String more = operations.size() > 1 ? " (or " + (operations.size() - 1) + " more)" : "";
        String text = String.format(
                Locale.ROOT,
                "%s has waited %.1f s for %s%s",
                call,
                stallNanos / 1e9,
                operations.get(0).describe(),
                more);
        alarms.stall(text, abortOnStall);
    }

    private static List<Operation> listOf(@Nullable Operation one, @Nullable Operation[] others, int count) {
        List<Operation> all = new ArrayList<>();
        if (one != null) {
            all.add(one);
        }
        for (int i = 0; i < count; i++) {
            Operation other = others[i];
            if (other != null) {
                all.add(other);
            }
        }
        return all;
    }

    private static boolean isAnyDone(@Nullable Operation one, @Nullable Operation[] others, int count) {
        return one != null ? one.isDone() : firstDone(others, count) >= 0;
    }

    private static int firstDone(@Nullable Operation[] operations, int count) {
        for (int i = 0; i < count; i++) {
            Operation operation = operations[i];
            if (operation != null && operation.isDone()) {
                return i;
            }
        }
        return -1;
    }
}

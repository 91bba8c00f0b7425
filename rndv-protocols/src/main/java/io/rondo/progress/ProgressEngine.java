package io.rondo.progress;

import io.rondo.config.Settings;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.FlightEvents;
import io.rondo.os.Linux;
import io.rondo.transport.Doorbell;
import io.rondo.transport.Pollable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One rank's progress engine: a list of tasks, which {@link #poll} advances without ever waiting.
 *
 * <p>One thread at a time is the <em>poller</em>, which polls for everybody and sleeps when nothing happens. That is the
 * first thread to wait. Later ones park until their operations are done, and so do virtual threads, whose sleep in a system
 * call would hold up their carrier. When work is pending and there is no poller, the {@link ProgressThread} becomes it.
 */
@SuppressWarnings("ReferenceEquality")
public final class ProgressEngine {
    /** Roughly, with the lock given up between them. */
    private static final int POLLS_PER_MICROSECOND = 10;

    private static final Set<@Nullable Pollable> GAP = Collections.singleton(null);

    public final RankLock lock = new RankLock();

    /** How long a wait spins before it yields its core. */
    public final int spinMicros;

    /** How long it goes on before it sleeps. */
    public final int sleepAfterMicros;

    /**
     * Whether work may be left pending without a call to {@link #exit}: the progress thread is on duty, or is not wanted.
     * Written with the lock held.
     */
    public volatile boolean watched;

    /** Work that peers offer to a rank with nothing better to do, and else do themselves. It is never pending. */
    public @Nullable Pollable whenIdle;

    /** How many of the progress thread's next naps are to be short, since a GPU may be waiting for a poll. */
    public int shortNaps;

    /** How many calls of {@link #beginService} have not been ended. */
    int services;

    public final Supervisor supervisor;
    public final long stallNanos;

    final Doorbell doorbell;
    final boolean abortOnStall;

    /** How often a long wait asks after its peers and looks for a stall. */
    final long checkNanos;

    /** How many polls take about {@link #spinMicros}, for those who do not read the clock. */
    final long spinPolls;

    private final Backoff backoff;
    private final boolean inBackground;

    private final List<Thread> parked = new ArrayList<>();

    /** A task that is removed during a poll leaves a null, until that poll ends. */
    private final List<@Nullable Pollable> tasks = new ArrayList<>();

    private boolean polling;
    private long polls;
    private boolean gaps;

    private @Nullable Thread poller;
    private @Nullable Operation blockedOn;
    private @Nullable ProgressThread thread;
    /** The one thread that may still wait, once the rank is shutting down. */
    private @Nullable Thread finalizer;

    private @Nullable RuntimeException failure;
    private @Nullable TestLoop testLoop;

    /**
     * Makes an engine with no tasks.
     *
     * @param oversubscribed whether ranks have to share cores, which makes spinning a waste
     */
    public ProgressEngine(Settings settings, Doorbell doorbell, Supervisor supervisor, boolean oversubscribed) {
        this.supervisor = supervisor;
        this.doorbell = doorbell;
        int yieldMicros = settings.get(ProgressSettings.YIELD);
        spinMicros = settings.get(ProgressSettings.SPIN).orElse(oversubscribed ? 0 : 100);
        spinPolls = (long) POLLS_PER_MICROSECOND * spinMicros;
        sleepAfterMicros = (int) Math.min(Integer.MAX_VALUE, (long) spinMicros + yieldMicros);
        backoff = new Backoff(this);
        inBackground = settings.get(ProgressSettings.THREAD);
        watched = !inBackground;
        long timeout = settings.get(ProgressSettings.STALL_TIMEOUT);
        stallNanos = timeout == 0 ? Long.MAX_VALUE : timeout;
        checkNanos = Math.min(stallNanos, 500_000_000);
        abortOnStall = settings.get(ProgressSettings.STALL_ABORT);
    }

    /** Takes the rank for this thread. Everything else of the rank is used between this and {@link #exit}. */
    public void enter() {
        lock.lock();
    }

    /** As {@link #enter}, for a thread of the library's own. The program still counts as away, and as having one thread. */
    public void enterQuietly() {
        lock.lockQuietly();
    }

    /** Lets go of the rank, and sees to it that what is pending goes on. */
    public void exit() {
        try {
            handOver();
        } finally {
            lock.unlock();
        }
    }

    public void add(Pollable task) {
        tasks.add(task);
    }

    public void remove(Pollable task) {
        int index = tasks.indexOf(task);
        if (index >= 0 && polling) {
            tasks.set(index, null);
            gaps = true;
        } else if (index >= 0) {
            tasks.remove(index);
        }
    }

    /** Has peers answered while the program is away. Unlike a task, a service leaves the immediate path open. */
    public void beginService() {
        services++;
    }

    public void endService() {
        services--;
    }

    /** Polls every task once, in the order they were added, and returns whether any had work. Inside a poll it does nothing. */
    public boolean poll() {
        if (polling) {
            return false;
        }
        polling = true;
        polls++;
        boolean worked = false;
        try {
            for (int i = 0; i < tasks.size(); i++) {
                Pollable task = tasks.get(i);
                worked |= task != null && pollOnly(task);
            }
            worked = worked || (whenIdle != null && whenIdle.poll());
        } finally {
            polling = false;
        }
        if (gaps) {
            gaps = false;
            tasks.removeAll(GAP);
        }
        return worked;
    }

    /** The number of the poll that is under way, or 0. Without the lock the answer may be a moment old. */
    public long runningPoll() {
        return polling ? polls : 0;
    }

    /** Polls one task, for a caller that must not have the others run under its feet. */
    public boolean pollOnly(Pollable task) {
        try {
            return task.poll();
        } catch (RuntimeException | Error e) {
            supervisor.fail(e);
            failure = new IllegalStateException("the progress engine has failed", e);
            parked.forEach(LockSupport::unpark);
            throw e;
        }
    }

    /** Polls instead of waiting, and returns whether the operation is done. Other threads may use the rank meanwhile. */
    public boolean test(Operation operation, String call) {
        if (!operation.done) {
            testLoop = testLoop != null ? testLoop : new TestLoop(this);
            testLoop.test(operation, call);
        }
        return operation.done;
    }

    /**
     * Waits until an operation is done. Other threads may use the rank meanwhile.
     *
     * @param call the user's call, for the report of a hang and for Flight Recorder
     */
    public void await(Operation operation, String call) {
        if (FlightEvents.isOn()) {
            FlightEvents.Call.record(
                    supervisor.rank(),
                    call,
                    () -> operation.done ? "" : operation.describe(),
                    () -> awaitUnrecorded(operation, call));
        } else if (!operation.done) {
            awaitUnrecorded(operation, call);
        }
    }

    /** Lets native code use the rank between the holders of the lock, which nobody may hold yet. */
    public void setBypass(RankLock.LockBypass bypass) {
        lock.bypass = bypass;
    }

    public boolean hasOneTask() {
        return tasks.size() == 1;
    }

    public boolean hasPoller() {
        return poller != null;
    }

    /** Takes the lock to have the rank {@link #watched}, and returns whether it is. */
    public boolean watch() {
        enter();
        try {
            if (poller == null && finalizer == null) {
                wakeThread();
            }
            return watched;
        } finally {
            exit();
        }
    }

    /** The operation that the first of the program's waiting platform threads waits for, whether it polls or is parked. */
    public @Nullable Operation blockedOn() {
        return blockedOn;
    }

    /** The thread that waits for {@link #blockedOn}. */
    public @Nullable Thread blockedThread() {
        return blockedOn != null && blockedOn.waiter != null ? blockedOn.waiter : poller;
    }

    /** Whether only one of the program's threads has ever used the rank. */
    public boolean hasOneUser() {
        return !lock.shared;
    }

    /** Ends background progress, makes all other threads' waits throw, and returns when those threads have left. */
    public void evictOtherThreads() {
        finalizer = Thread.currentThread();
        if (thread != null) {
            thread.stopSoon();
        }
        for (Thread waiter : parked) {
            LockSupport.unpark(waiter);
        }
        while (lock.suspended > 0) {
            doorbell.ring();
            letOthersIn();
        }
    }

    /** Gives up the lock and the core for a moment. */
    void letOthersIn() {
        handOverSleep();
        int held = lock.suspend();
        if (lock.shared) {
            Thread.yield(); // Only this gives a virtual thread's carrier to another.
        }
        Linux.yieldCore();
        lock.resume(held);
    }

    /** Adds the descriptors to sleep on after the first {@code used}. Returns the new total, or {@code STAY_AWAKE}. */
    int prepareToSleep(int[] descriptors, int used) {
        int total = used;
        for (int i = 0; i < tasks.size(); i++) {
            Pollable task = tasks.get(i);
            int descriptor = task == null ? Pollable.NO_DESCRIPTOR : task.prepareToSleep();
            if (descriptor == Pollable.STAY_AWAKE) {
                return Pollable.STAY_AWAKE;
            } else if (descriptor != Pollable.NO_DESCRIPTOR) {
                descriptors[total++] = descriptor;
            }
        }
        return total;
    }

    /**
     * The progress thread's turn. For parked threads it polls as they would. Otherwise it never spins, since the program
     * needs the core: it does what can be done, and sleeps until there is more.
     *
     * @param entries the lock's count before the thread's nap; if that has changed, the program is still making calls
     * @return whether it got work done for a program that is away
     */
    boolean pollInBackground(int entries) {
        ProgressThread self = (ProgressThread) Thread.currentThread();
        boolean worked = false;
        if (poller == null) {
            poller = self;
            backoff.reset();
            while (finalizer == null && (!parked.isEmpty() || (inBackground && isPending()))) {
                if (!parked.isEmpty()) {
                    pollOrPause(null);
                } else if (!lock.contended && poll()) {
                    worked = true;
                } else if (lock.contended || lock.entries != entries || !backoff.sleep()) {
                    break;
                }
            }
            poller = null;
        }
        // Another poller hands over when it leaves.
        setOnDuty(self, poller == null && inBackground && isPending());
        // A call without the lock leaves its work and then reads watched, so one of us sees the other.
        if (lock.bypass != null && lock.bypass.isPending() && inBackground) {
            setOnDuty(self, true);
        }
        self.urgent = false;
        return worked && lock.entries == entries;
    }

    private void awaitUnrecorded(Operation operation, String call) {
        Thread self = Thread.currentThread();
        boolean becomesPoller = poller == null && !isVirtual(self);
        if (becomesPoller) {
            poller = self;
        }
        boolean first = blockedOn == null && !isVirtual(self);
        if (first) {
            blockedOn = operation;
        }
        operation.waiters++;
        try {
            if (poller == self) {
                pollUntilDone(operation, call);
            } else {
                parkUntilDone(operation, call);
            }
        } finally {
            if (becomesPoller) {
                poller = null;
            }
            if (first) {
                blockedOn = null;
            }
            if (--operation.waiters > 0) {
                parked.forEach(LockSupport::unpark); // An operation wakes only one of its waiters.
            }
            operation.recycleIfUnused();
        }
    }

    private void pollUntilDone(Operation operation, String call) {
        backoff.reset();
        long since = 0;
        StallWatch watch = null;
        while (!operation.done) {
            long now = pollOrPause(operation);
            if (operation.done) {
                return;
            }
            checkStillRunning();
            if (since == 0) {
                since = now;
            } else if (now != 0 && now - since >= checkNanos) {
                watch = watch != null ? watch : new StallWatch(this, since);
                watch.check(operation, call, true, now);
            }
        }
    }

    /** One step of the poller: what {@link Backoff#pause} returns, or 0 after work, be it of a thread that was let in. */
    private long pollOrPause(@Nullable Operation awaited) {
        if (lock.contended) {
            letOthersIn();
        }
        if (!poll() && (awaited == null || !awaited.done)) {
            return backoff.pause();
        }
        backoff.reset();
        return 0;
    }

    /** Parking and being woken takes tens of microseconds, so it polls for a while first, unless others want the lock. */
    private void parkUntilDone(Operation operation, String call) {
        for (long left = spinPolls; left >= 0 && !lock.contended; left--) {
            if (!poll()) {
                Thread.onSpinWait();
            }
            if (operation.done) {
                return;
            }
        }
        Thread self = Thread.currentThread();
        StallWatch watch = null;
        long since = System.nanoTime();
        boolean interrupted = false;
        operation.waiter = self;
        parked.add(self);
        try {
            while (!operation.done) {
                checkStillRunning();
                handOver();
                int held = lock.suspend();
                LockSupport.parkNanos(checkNanos);
                // An MPI call cannot be abandoned, and parking does not work while the flag is set.
                interrupted |= Thread.interrupted();
                lock.resume(held);
                if (!operation.done && finalizer == null) {
                    watch = watch != null ? watch : new StallWatch(this, since);
                    watch.check(operation, call, true, System.nanoTime());
                }
            }
        } finally {
            parked.remove(self);
            operation.waiter = null;
            if (interrupted) {
                self.interrupt();
            }
        }
    }

    /** Sees to it that somebody polls for what is pending, since the caller is about to stop. */
    private void handOver() {
        if (poller != null || finalizer != null) {
            handOverSleep();
        } else if (!parked.isEmpty() || (inBackground && (thread == null || !thread.onDuty) && isPending())) {
            wakeThread();
        }
    }

    private void wakeThread() {
        if (thread == null) {
            ProgressThread made = new ProgressThread(this);
            made.start();
            thread = made;
        }
        thread.urgent = !parked.isEmpty();
        setOnDuty(thread, true);
        LockSupport.unpark(thread);
    }

    private void setOnDuty(ProgressThread background, boolean onDuty) {
        background.onDuty = onDuty;
        watched = onDuty || !inBackground;
    }

    /** The poller may sleep in the belief that there is nothing to do, which the caller may have changed. */
    private void handOverSleep() {
        if (backoff.sleeping) {
            doorbell.ring();
        }
    }

    private boolean isPending() {
        for (int i = 0; i < tasks.size(); i++) {
            Pollable task = tasks.get(i);
            if (task != null && task.isPending()) {
                return true;
            }
        }
        return services > 0;
    }

    /** Throws if a poll has failed, or another thread is finalizing. */
    void checkStillRunning() {
        if (failure != null) {
            throw failure;
        } else if (finalizer != null && finalizer != Thread.currentThread()) {
            throw ErrorClass.FINALIZED.error("another thread has called MPI.Finalize");
        }
    }

    /** Java 17 has no {@code isVirtual}. All virtual threads, and no others, are in the group of this name. */
    private static boolean isVirtual(Thread thread) {
        if (thread.getClass() == Thread.class) {
            return false;
        }
        ThreadGroup group = thread.getThreadGroup();
        return group != null && group.getName().equals("VirtualThreads");
    }
}

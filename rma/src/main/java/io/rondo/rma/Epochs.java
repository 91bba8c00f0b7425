package io.rondo.rma;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.rma.Condition.Awaited;
import io.rondo.rma.Target.Hold;
import io.rondo.rma.WindowSegment.Signal;
import org.jspecify.annotations.Nullable;

/**
 * The synchronisation of one window at one rank: when it may access whom, and the calls that begin and end that. A call
 * that breaks the rules fails before it has changed anything. One that finds that an access has failed still ends its epoch.
 */
public final class Epochs {
    /** Whether a fence has opened every target. */
    boolean fenced;

    /** Whether there has been an access since the last fence. Without one, a fence has begun no epoch. */
    boolean accessed;

    private final Window window;
    private final Target[] targets;
    private boolean lockedAll;
    private int locks;
    private int @Nullable [] started;
    private int @Nullable [] posted;

    Epochs(Window window) {
        this.window = window;
        targets = window.targets;
    }

    /** A fence on the immediate path, if only a barrier is left to do. The caller must then make that. Needs no lock. */
    public boolean tryFence(boolean last) {
        if (locks > 0 || started != null || posted != null || !window.tryFlushAll()) {
            return false;
        }
        passFence(last);
        return true;
    }

    /** Ends an epoch on all ranks, and unless it is the {@code last}, begins the next. */
    public void fence(boolean last, String call) {
        require(locks == 0, "a fence cannot come while this rank holds a lock; unlock first");
        require(started == null, "a fence cannot come between start and complete");
        require(posted == null, "a fence cannot come between post and waitFor");
        window.flushAll(true, call);
        passFence(last);
        window.barrier(call);
        window.throwFailure();
    }

    public void post(int[] origins) {
        require(posted == null, "the last post has not been ended by waitFor or test");
        posted = origins;
        for (int rank : origins) {
            targets[rank].completes++;
            window.signal(targets[rank], Signal.POST);
        }
    }

    /** Only the first access to a target waits for its post. */
    public void start(int[] ranks) {
        require(started == null, "the last start has not been ended by complete");
        require(locks == 0, "start cannot come while this rank holds a lock; unlock first");
        leaveFence();
        started = ranks;
        for (int rank : ranks) {
            Target target = targets[rank];
            target.started = true;
            target.open = window.hasSignalled(target, Signal.POST, ++target.posts);
        }
    }

    public void complete(String call) {
        int[] ranks = started;
        if (ranks == null) {
            throw broken("there has been no start");
        }
        for (int rank : ranks) {
            Target target = targets[rank];
            if (target.doorbell == null) {
                // The signal follows the accesses by itself, so only news of a failure is worth waiting for.
                window.signal(target, Signal.COMPLETE);
                window.flush(target, window.isDynamic(), call);
            } else {
                window.flush(target, true, call);
                window.signal(target, Signal.COMPLETE);
            }
            target.started = false;
            target.open = false;
        }
        started = null;
        window.throwFailure();
    }

    /** Does the waiting of {@link #awaitCompletes} on the immediate path, as far as it can. Needs no lock. */
    public void tryAwaitCompletes() {
        int[] origins = posted;
        for (int i = 0; origins != null && i < origins.length; i++) {
            if (!window.tryAwaitSignal(targets[origins[i]], Signal.COMPLETE, targets[origins[i]].completes)) {
                return;
            }
        }
    }

    /** Waits until the origins of the last post have completed, or else only looks; returns whether they have. */
    public boolean awaitCompletes(boolean wait, String call) {
        int[] origins = posted;
        if (origins == null) {
            throw broken("there has been no post");
        }
        for (int rank : origins) {
            Target origin = targets[rank];
            if (!window.awaitSignal(origin, Signal.COMPLETE, origin.completes, Awaited.COMPLETE, wait, call)) {
                return false;
            }
        }
        posted = null;
        return true;
    }

    /** With {@code unchecked} the program asserts that no other rank holds or wants a conflicting lock. */
    public void lock(int rank, boolean exclusive, boolean unchecked, String call) {
        Target target = targets[rank];
        require(!lockedAll, "this rank has locked all ranks already");
        if (target.hold != Hold.NONE) {
            throw broken("this rank has locked " + target + " already");
        }
        require(started == null, "a lock cannot come between start and complete");
        leaveFence();
        acquire(target, unchecked ? Hold.UNCHECKED : exclusive ? Hold.EXCLUSIVE : Hold.SHARED, call);
    }

    public void unlock(int rank, String call) {
        require(!lockedAll, "lockAll is ended by unlockAll");
        release(locked(rank), call);
        window.throwFailure();
    }

    /** One by one in the order of the ranks, since two ranks that each held a part could wait for each other for ever. */
    public void lockAll(boolean unchecked, String call) {
        require(locks == 0, "this rank holds a lock already");
        require(started == null, "a lock cannot come between start and complete");
        leaveFence();
        lockedAll = true;
        for (Target target : targets) {
            acquire(target, unchecked ? Hold.UNCHECKED : Hold.SHARED, call);
        }
    }

    public void unlockAll(String call) {
        require(lockedAll, "there has been no lockAll");
        for (Target target : targets) {
            beginRelease(target);
        }
        for (Target target : targets) {
            release(target, call);
        }
        lockedAll = false;
        window.throwFailure();
    }

    /** A flush on the immediate path, of one rank. Needs no lock. */
    public boolean tryFlush(int rank) {
        return rank >= 0 && rank < targets.length && targets[rank].hold != Hold.NONE && window.tryFlush(targets[rank]);
    }

    public boolean tryFlushAll() {
        return locks > 0 && window.tryFlushAll();
    }

    /** Completes the accesses to a rank at the origin, and if {@code remote} at the target too. */
    public void flush(int rank, boolean remote, String call) {
        window.flush(locked(rank), remote, call);
        window.throwFailure();
    }

    public void flushAll(boolean remote, String call) {
        require(locks > 0, "this rank holds no lock");
        window.flushAll(remote, call);
        window.throwFailure();
    }

    /** Gives up all locks, and forgets a start or a post, for a rank that may be leaving by an exception. */
    public void abandon(String call) {
        for (Target target : targets) {
            if (target.hold != Hold.NONE && target.open) {
                release(target, call);
            }
            target.hold = Hold.NONE; // A lock that was never granted must not be released.
            target.started = false;
            target.open = false;
        }
        locks = 0;
        lockedAll = false;
        started = null;
        posted = null;
    }

    /** Admits no more accesses, before the window is freed. */
    public void end() {
        require(locks == 0, "this rank still holds a lock");
        require(started == null, "the last start has not been ended by complete");
        require(posted == null, "the last post has not been ended by waitFor or test");
        fenced = false;
    }

    /** As {@link #admit}, on the immediate path, for a target that is not open. */
    boolean tryAdmit(Target target) {
        if (!target.started || !window.tryAwaitSignal(target, Signal.POST, target.posts)) {
            return false;
        }
        target.open = true;
        return true;
    }

    /** Lets an access to a target begin, which may have to wait for its post. */
    void admit(Target target, String call) {
        if (target.started && !target.open) {
            window.awaitSignal(target, Signal.POST, target.posts, Awaited.POST, true, call);
            target.open = target.started;
        }
        if (!fenced && !target.open) {
            throw broken("no epoch is open on " + target + "; begin one with fence, start, lock or lockAll");
        }
        accessed = true;
    }

    private void passFence(boolean last) {
        fenced = !last;
        accessed = false;
    }

    private void leaveFence() {
        require(!fenced || !accessed, "the accesses since the last fence must be ended by another");
        fenced = false;
    }

    private Target locked(int rank) {
        if (targets[rank].hold == Hold.NONE) {
            throw broken("this rank has not locked " + targets[rank]);
        }
        return targets[rank];
    }

    private void acquire(Target target, Hold hold, String call) {
        target.hold = hold;
        locks++;
        TicketLock lock = target.lock;
        if (hold != Hold.UNCHECKED && lock == null) {
            long grants = window.links.of(target).client.askForLock(hold == Hold.EXCLUSIVE);
            window.awaitSignal(target, Signal.LOCK_GRANTED, grants, Awaited.LOCK, true, call);
        } else if (hold != Hold.UNCHECKED && lock != null) {
            long ticket = lock.request(hold == Hold.EXCLUSIVE);
            if (!lock.isDue(ticket)) {
                lock.beginWait();
                new Condition(window, target, Awaited.LOCK, () -> lock.isDue(ticket)).settle(true, call);
                lock.endWait();
            }
        }
        target.open = true;
    }

    /** The unlock of a rank of another node travels behind the accesses. */
    private void beginRelease(Target target) {
        if (target.open && target.lock == null && target.hold != Hold.UNCHECKED) {
            window.links.of(target).client.unlock(target.hold == Hold.EXCLUSIVE);
        }
        target.open = false;
    }

    private void release(Target target, String call) {
        beginRelease(target);
        try {
            window.flush(target, true, call);
        } finally {
            if (target.lock != null && target.hold != Hold.UNCHECKED) {
                target.lock.release(target.hold == Hold.EXCLUSIVE);
            }
            target.hold = Hold.NONE;
            locks--;
        }
    }

    private static void require(boolean rule, String otherwise) {
        if (!rule) {
            throw broken(otherwise);
        }
    }

    private static RondoException broken(String rule) {
        return new RondoException(ErrorClass.RMA_SYNC, rule);
    }
}

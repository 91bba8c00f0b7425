package io.rondo.progress;

import io.rondo.transport.Pollable;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * A wait for a condition, which is looked at in every poll. The poller may sleep in between, so whatever makes it hold must
 * be a frame, or ring the doorbell.
 */
public abstract class ConditionWait extends Operation implements Pollable {
    private final ProgressEngine progress;
    private final BooleanSupplier holds;

    protected ConditionWait(ProgressEngine progress, BooleanSupplier holds) {
        this.progress = progress;
        this.holds = holds;
    }

    /**
     * Returns once a poll has seen the condition hold. Other threads may have used the rank since.
     *
     * @param awaited completes "it has waited for" in the report of a stall
     */
    public static void await(ProgressEngine progress, BooleanSupplier holds, Supplier<String> awaited, String call) {
        new ConditionWait(progress, holds) {
            @Override
            public String describe() {
                return awaited.get();
            }
        }.settle(true, call);
    }

    /** Waits, or else only looks as a test does; returns whether the condition holds. */
    public final boolean settle(boolean wait, String call) {
        if (holds.getAsBoolean()) {
            return true;
        }
        progress.add(this);
        try {
            if (wait) {
                progress.await(this, call);
            } else {
                progress.test(this, call);
            }
        } finally {
            progress.remove(this);
        }
        if (isDone()) {
            releaseOrThrow();
        }
        return isDone();
    }

    @Override
    public final boolean poll() {
        if (isDone() || !holds.getAsBoolean()) {
            return false;
        }
        complete();
        return true;
    }
}

package io.rondo.tune;

import io.rondo.bench.ControlComm;

/**
 * The time for a piece of work, as readings of {@link System#nanoTime}. The questions are collective.
 *
 * @param planned when it should end, so that later work gets its share
 * @param last when it must end, finished or not
 */
record TimeBudget(long planned, long last) {
    static TimeBudget of(long nanos) {
        long end = System.nanoTime() + nanos;
        return new TimeBudget(end, end);
    }

    /** That fraction of what is left. */
    TimeBudget part(double fraction) {
        return atMost((long) (fraction * (planned - System.nanoTime())));
    }

    TimeBudget atMost(long nanos) {
        long now = System.nanoTime();
        return new TimeBudget(now + Math.min(nanos, planned - now), last);
    }

    boolean isSpent(ControlComm control) {
        return isPast(control, planned);
    }

    boolean isOverdue(ControlComm control) {
        return isPast(control, last);
    }

    private static boolean isPast(ControlComm control, long time) {
        return control.max((double) (System.nanoTime() - time)) > 0;
    }
}

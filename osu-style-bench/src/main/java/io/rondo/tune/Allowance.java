package io.rondo.tune;

import io.rondo.bench.Team;

/**
 * The time for a piece of work, as readings of {@link System#nanoTime}. The questions are collective.
 *
 * @param planned when it should end, so that later work gets its share
 * @param last when it must end, finished or not
 */
record Allowance(long planned, long last) {
    static Allowance of(long nanos) {
        long end = System.nanoTime() + nanos;
        return new Allowance(end, end);
    }

    /** That fraction of what is left. */
    Allowance part(double fraction) {
        return atMost((long) (fraction * (planned - System.nanoTime())));
    }

    Allowance atMost(long nanos) {
        long now = System.nanoTime();
        return new Allowance(now + Math.min(nanos, planned - now), last);
    }

    boolean isSpent(Team team) {
        return isPast(team, planned);
    }

    boolean isOverdue(Team team) {
        return isPast(team, last);
    }

    private static boolean isPast(Team team, long time) {
        return team.max((double) (System.nanoTime() - time)) > 0;
    }
}

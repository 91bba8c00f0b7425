package io.rondo.junit;

import java.time.Duration;
import java.util.BitSet;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

/** What the ranks have said about one command, and what that amounts to. Times are of {@link System#nanoTime}. */
final class RankReplies {
    /** How long the other ranks get to finish after one has failed. They may well be waiting for it. */
    private static final long GRACE_NANOS = Duration.ofSeconds(1).toNanos();

    /** For so long all ranks must have been stalled at once, which no message under way would allow. */
    private static final long COMMON_STALL_NANOS = Duration.ofSeconds(1).toNanos();

    private static final long LONG_STALL_NANOS = Duration.ofMinutes(1).toNanos();

    private final int size;
    private final BitSet unfinished = new BitSet();
    private final SortedMap<Integer, Throwable> failures = new TreeMap<>();
    private final SortedMap<Integer, Throwable> assumptions = new TreeMap<>();
    private final SortedMap<Integer, Stall> stalls = new TreeMap<>();
    private long lastFinish = System.nanoTime();
    private long firstFailure;
    private @Nullable String death;

    boolean started;

    private record Stall(String report, long from, long until) {}

    RankReplies(int size) {
        this.size = size;
        unfinished.set(0, size);
    }

    /** A rank's later report of the same failure may have gained suppressed exceptions. */
    void threw(int rank, Throwable thrown, boolean fails) {
        if (fails && failures.isEmpty()) {
            firstFailure = System.nanoTime();
        }
        (fails ? failures : assumptions).put(rank, thrown);
    }

    /** Returns true, once, when the rank has waited so long that the user should hear of it, deadlock or not. */
    boolean stalled(int rank, String report, long quietNanos) {
        if (!unfinished.get(rank)) {
            return false;
        }
        long now = System.nanoTime();
        Stall earlier = stalls.put(rank, new Stall(report, now - quietNanos, now));
        return quietNanos >= LONG_STALL_NANOS && (earlier == null || earlier.until - earlier.from < LONG_STALL_NANOS);
    }

    void finished(int rank) {
        unfinished.clear(rank);
        stalls.remove(rank);
        lastFinish = System.nanoTime();
    }

    void died(String cause) {
        death = cause;
    }

    boolean allFinished() {
        return unfinished.isEmpty();
    }

    /** Whether there is nothing more to wait for. */
    boolean isSettled() {
        return allFinished()
                || death != null
                || (!failures.isEmpty() && System.nanoTime() - firstFailure > GRACE_NANOS)
                || isDeadlocked();
    }

    /** What the test is to throw; null if it has passed. */
    @Nullable
    Throwable verdict() {
        Throwable verdict = null;
        if (!failures.isEmpty()) {
            verdict = failure();
        } else if (death == null && !assumptions.isEmpty()) {
            Throwable first = assumptions.values().iterator().next();
            return new TestAbortedException(nameFirstOf(assumptions) + first.getMessage(), first);
        } else if (isDeadlocked()) {
            return new AssertionFailedError(deadlockReport());
        }
        if (death != null && verdict != null) {
            verdict.addSuppressed(new AssertionFailedError(death));
        }
        return death != null && verdict == null ? new AssertionFailedError(death) : verdict;
    }

    /** Ranks may wait for one that computes, for any time. It is a deadlock only when none is left to wait for. */
    private boolean isDeadlocked() {
        if (allFinished() || stalls.size() < unfinished.cardinality()) {
            return false;
        }
        long from = Math.max(
                lastFinish,
                stalls.values().stream().mapToLong(Stall::from).max().orElseThrow());
        return stalls.values().stream().allMatch(stall -> stall.until - from >= COMMON_STALL_NANOS);
    }

    private String deadlockReport() {
        BitSet finished = new BitSet();
        finished.set(0, size);
        finished.andNot(unfinished);
        return stalls.entrySet().stream()
                .map(stall -> "\nrank " + stall.getKey() + ": " + stall.getValue().report)
                .collect(Collectors.joining(
                        "",
                        "deadlock: "
                                + (finished.isEmpty()
                                        ? "all ranks wait"
                                        : "ranks " + finished + " have finished, and all others wait"),
                        ""));
    }

    private Throwable failure() {
        Throwable first = failures.values().iterator().next();
        Throwable failure = PortableThrowable.restate(nameFirstOf(failures), first, first, value -> value);
        for (Map.Entry<Integer, Throwable> other :
                failures.tailMap(failures.firstKey() + 1).entrySet()) {
            failure.addSuppressed(PortableThrowable.restate(
                    "rank " + other.getKey() + ": ",
                    other.getValue(),
                    other.getValue().getCause(),
                    value -> value));
        }
        return failure;
    }

    private String nameFirstOf(SortedMap<Integer, Throwable> ranks) {
        int first = ranks.firstKey();
        return "rank " + first + " of " + size
                + (ranks.size() == 1
                        ? ""
                        : ", and also " + ranks.tailMap(first + 1).keySet()) + ": ";
    }
}

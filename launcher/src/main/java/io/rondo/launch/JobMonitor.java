package io.rondo.launch;

import java.time.Duration;
import java.util.BitSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Is told what each rank does, from any thread, and decides when the job is over. The first outcome stands. */
final class JobMonitor {
    /** Ranks often fail together, and the one that explains why may not be the first. */
    private static final Duration GRACE = Duration.ofMillis(300);

    /** After Finalize nobody waits for the failed rank, and the others may be writing their results. */
    private static final Duration GRACE_AFTER_FINALIZE = Duration.ofSeconds(2);

    private static final int SIGNALLED = 128;
    private static final Map<Integer, String> SIGNALS =
            Map.of(1, "HUP", 2, "INT", 4, "ILL", 6, "ABRT", 7, "BUS", 8, "FPE", 9, "KILL", 11, "SEGV", 15, "TERM");

    /** The least status of a job that a rank has ended by exiting before Finalize. */
    int earlyExitStatus = 1;

    private final int size;
    private final BitSet joined = new BitSet();
    private final BitSet finalized = new BitSet();
    private final BitSet exited = new BitSet();
    private @Nullable JobOutcome outcome;
    private Duration grace = Duration.ZERO;

    JobMonitor(int size) {
        this.size = size;
    }

    synchronized void joined(int rank) {
        joined.set(rank);
        checkForAbsentees();
    }

    synchronized void finalized(int rank) {
        finalized.set(rank);
    }

    synchronized void exited(int rank, int status) {
        exited.set(rank);
        if (finalized.get(rank) || !joined.get(rank)) {
            if (status != 0) {
                decide(
                        new JobOutcome(status, describe(rank, status)),
                        finalized.get(rank) ? GRACE_AFTER_FINALIZE : GRACE);
            }
        } else {
            decide(
                    new JobOutcome(Math.max(status, earlyExitStatus), describe(rank, status) + " before MPI.Finalize"),
                    GRACE);
        }
        checkForAbsentees();
        if (exited.cardinality() == size) {
            decide(JobOutcome.SILENT);
        }
    }

    void decide(JobOutcome proposed) {
        decide(proposed, Duration.ZERO);
    }

    /** How long the remaining ranks get to end by themselves, once the outcome stands. */
    synchronized Duration grace() {
        return grace;
    }

    private synchronized void decide(JobOutcome proposed, Duration proposedGrace) {
        if (outcome == null) {
            grace = proposedGrace;
            outcome = proposed;
            notifyAll();
        }
    }

    synchronized boolean hasDecided() {
        return outcome != null;
    }

    synchronized JobOutcome await() throws InterruptedException {
        while (outcome == null) {
            wait();
        }
        return outcome;
    }

    /** A program need not use MPI at all, but once one rank does, it waits in Init for all the others. */
    private void checkForAbsentees() {
        BitSet absent = (BitSet) exited.clone();
        absent.andNot(joined);
        if (!joined.isEmpty() && !absent.isEmpty()) {
            decide(new JobOutcome(
                    1, "rank " + absent.nextSetBit(0) + " exited without calling MPI.Init, where the others wait"));
        }
    }

    /** Java reports death by a signal as a shell does, so an exit with such a status reads the same. */
    private static String describe(int rank, int status) {
        String signal = SIGNALS.get(status - SIGNALLED);
        return signal == null
                ? "rank " + rank + " exited with status " + status
                : "rank " + rank + " was killed by signal " + (status - SIGNALLED) + " (SIG" + signal + ")";
    }
}

package io.rondo.collective.schedule;

import io.rondo.datatype.Payload;
import io.rondo.progress.Operation;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One instruction of a schedule. It is ready to run again once it has ended or been stopped. */
public abstract class Step {

    /** Does what can be done now, without waiting, and returns whether the step has ended. */
    protected abstract boolean advance(Schedule run);

    /** Whether the call may be given up while this step waits. */
    protected boolean canStop() {
        return true;
    }

    /** Gives up what the step has under way, since the call has failed. Returns whether it has let go of all buffers. */
    protected boolean stop() {
        return true;
    }

    /** The world ranks that the step waits for. */
    protected int[] awaitedRanks() {
        return new int[0];
    }

    /** Completes the sentence "it waits for ...". */
    protected String awaited() {
        int[] ranks = awaitedRanks();
        String list = Arrays.toString(ranks);
        return ranks.length == 0
                ? "this rank's own copies or kernels"
                : (ranks.length == 1 ? "rank " : "ranks ") + list.substring(1, list.length() - 1) + " to arrive";
    }

    /** Whether the step can never end, now that a rank will send nothing more in this call. */
    boolean isStrandedBy(int worldRank, boolean receivesNoMore) {
        return Arrays.stream(awaitedRanks()).anyMatch(rank -> rank == worldRank);
    }

    /** Whether the awaited ranks must make this very call to let the step end. */
    boolean needsPeersInCall() {
        return true;
    }

    /** A copy or a combination. The schedule waits for it, since a device takes its own time. */
    static final class Local extends Step {
        private final Region left;
        private final @Nullable Region right;
        private final Region result;
        private @Nullable Operation pending;

        /** Without a right operand it copies the left one. */
        Local(Region left, @Nullable Region right, Region result) {
            this.left = left;
            this.right = right;
            this.result = result;
        }

        @Override
        protected boolean advance(Schedule run) {
            Operation operation = pending != null ? pending : start(run);
            pending = operation == null || operation.isDone() ? null : operation;
            if (operation != null && pending == null) {
                run.retire(operation);
            }
            return pending == null;
        }

        @Override
        protected boolean canStop() {
            return false;
        }

        private @Nullable Operation start(Schedule run) {
            Payload from = run.bind(left, run.first);
            Payload to = run.bind(result, run.second);
            if (right != null && to.bytes() == 0) {
                return null;
            }
            return right == null
                    ? run.resources.p2p.copy(from, to)
                    : run.workspace().combine(run.reduction(), from, run.bind(right, run.third), to);
        }
    }

    /** Stands for a fallback that has not been written. */
    static final class Omitted extends Step {
        private final Planner.Fallback fallback;

        Omitted(Planner.Fallback fallback) {
            this.fallback = fallback;
        }

        @Override
        protected boolean advance(Schedule run) {
            run.continueIn(fallback);
            return true;
        }
    }

    /** Opens the steps of an algorithm: counts the call, and gives the run the name for a report of a hang. */
    static final class Begin extends Step {
        private final AlgorithmCounter counter;
        private final long bytes;

        Begin(AlgorithmCounter counter, long bytes) {
            this.counter = counter;
            this.bytes = bytes;
        }

        @Override
        protected boolean advance(Schedule run) {
            run.count(counter, bytes);
            return true;
        }
    }
}

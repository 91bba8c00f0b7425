package io.rondo.collective.schedule;

import io.rondo.collective.node.BoardSupply;
import io.rondo.collective.node.CollectiveSegment;
import io.rondo.datatype.Layout;
import java.util.HashSet;
import java.util.Set;

/**
 * Writes one call with the algorithm that the table chooses.
 *
 * <p>Two things are known only once a shared-memory algorithm runs: whether the other ranks have device buffers too, and,
 * the first time, whether the node has room for a board. So the schedule gets the algorithm for each answer, and branches.
 */
final class Choice {
    private final ScheduleBuilder plan;
    private final Script script;
    private final Call call;
    private final boolean wholeCall;

    Choice(ScheduleBuilder plan, Script script, Call call, boolean wholeCall) {
        this.plan = plan;
        this.script = script;
        this.call = call;
        this.wholeCall = wholeCall;
    }

    void write() {
        if (call.kind().hasSize() && call.bytes() == 0) {
            return;
        }
        Situation situation = situation();
        boolean mayAllBeOnDevice = script.onDevice && situation.sharedMemory();
        Algorithm chosen = choose(situation, wholeCall && !mayAllBeOnDevice);
        Algorithm forDevices =
                situation.sharedMemory() ? choose(situation.allOnDevice(), wholeCall && mayAllBeOnDevice) : chosen;
        if (!chosen.usesSharedMemory() && forDevices.equals(chosen)) {
            follow(chosen, call.bytes());
            return;
        }
        long posted = chosen.usesSharedMemory() ? call.bytes() * call.inputs().size() : 0;
        CollectiveSegment board = script.venue.boards.forPosting(posted);
        Runnable with = () -> writeOnBoard(board, chosen, forDevices);
        Runnable without = () -> writeWithout(board, chosen, situation);
        switch (board.state()) {
            case YES -> with.run();
            case NO -> without.run();
            case NOT_YET -> script.either(Branch.ifOpen(board), with, without);
        }
    }

    /** Writes a call whose buffers are all on devices, without the board. */
    void writeWithDeviceMessages() {
        followTable(situation().allOnDevice().withoutSharedMemory());
    }

    /** Writes the call with a given algorithm, and counts it as one of this size each time it runs. */
    void follow(Algorithm algorithm, long bytes) {
        plan.add(new Tally(script.engine.usageOf(call.kind(), algorithm), bytes));
        script.scope(() -> algorithm.write(plan, call));
    }

    private void writeOnBoard(CollectiveSegment board, Algorithm chosen, Algorithm forDevices) {
        Runnable otherwise = () -> {
            if (!chosen.usesSharedMemory()) {
                plan.add(Branch.notAllOnDevice(board));
            }
            followOn(board, chosen);
        };
        if (script.onDevice) {
            script.either(Branch.ifAllOnDevice(board), () -> followOn(board, forDevices), otherwise);
        } else {
            otherwise.run();
        }
    }

    private void writeWithout(CollectiveSegment board, Algorithm chosen, Situation situation) {
        Algorithm standIn = chosen.standIn(board);
        if (standIn == null) {
            followTable(situation.withoutSharedMemory());
        } else {
            follow(standIn, call.bytes());
        }
    }

    private void followOn(CollectiveSegment board, Algorithm algorithm) {
        script.board = board;
        if (call.kind().reduces() && !call.input().hasPlainElements()) {
            script.gappedElement = call.input().layout();
        }
        follow(algorithm, call.bytes());
    }

    private void followTable(Situation situation) {
        follow(choose(situation, false), call.bytes());
    }

    private Algorithm choose(Situation situation, boolean asWholeCall) {
        return script.engine.selector.choose(situation, asWholeCall);
    }

    private Situation situation() {
        Set<Integer> nodes = new HashSet<>();
        for (int peer = 0; peer < plan.size(); peer++) {
            nodes.add(plan.nodeOf(peer));
        }
        boolean shared = plan.isWholeNode()
                && (!call.kind().reduces() || fitsOnBoard(call.input().layout()));
        return new Situation(call.kind(), call.bytes(), plan.size(), nodes.size(), script.commutative, shared, false);
    }

    /** Only the size of a reduction's element is the same on all ranks: a user's operation allows different layouts. */
    private boolean fitsOnBoard(Layout element) {
        return element.size() * plan.size() <= BoardSupply.SMALL_SLOT_BYTES;
    }
}

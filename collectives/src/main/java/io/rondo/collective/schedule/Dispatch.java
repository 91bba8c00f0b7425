package io.rondo.collective.schedule;

import io.rondo.collective.node.Board;
import io.rondo.collective.node.BoardSupply;
import io.rondo.datatype.Layout;
import java.util.HashSet;
import java.util.Set;

/**
 * Writes one call with the algorithm that the table chooses.
 *
 * <p>Two things are known only once a shared-memory algorithm runs: whether the node had room for a board, and whether
 * the other ranks have device buffers too. So the schedule gets the algorithm for each answer, and branches.
 */
final class Dispatch {
    private final Plan plan;
    private final Script script;
    private final Call call;
    private final boolean wholeCall;

    Dispatch(Plan plan, Script script, Call call, boolean wholeCall) {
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
        Algorithm chosen = script.engine.selector.choose(situation, wholeCall);
        if (!chosen.usesSharedMemory()) {
            follow(chosen, call.bytes());
            return;
        }
        Board board =
                script.venue.boards.forPosting(call.bytes() * call.inputs().size());
        script.board = board;
        script.either(
                Branch.ifOpen(board),
                () -> writeOnBoard(board, chosen, situation),
                () -> followTable(situation.withoutSharedMemory()));
    }

    /** Writes the call with a given algorithm, and counts it as one of this size each time it runs. */
    void follow(Algorithm algorithm, long bytes) {
        Usage usage = script.engine.usageOf(call.kind(), algorithm);
        plan.add(new Step() {
            @Override
            protected boolean advance(Execution run) {
                usage.count(bytes);
                run.nowIn(usage);
                return true;
            }
        });
        script.scope(() -> algorithm.write(plan, call));
    }

    private void writeOnBoard(Board board, Algorithm chosen, Situation situation) {
        if (script.onDevice) {
            script.either(
                    Branch.ifAllOnDevice(board),
                    () -> followTable(situation.allOnDevice()),
                    () -> follow(chosen, call.bytes()));
        } else {
            follow(chosen, call.bytes());
        }
    }

    private void followTable(Situation situation) {
        follow(script.engine.selector.choose(situation, false), call.bytes());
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

    /** All ranks of a reduction have the same datatype, so the choice may depend on it. */
    private boolean fitsOnBoard(Layout element) {
        return element.isContiguous(2)
                && element.trueLowerBound() == 0
                && element.size() * plan.size() <= BoardSupply.SMALL_SLOT_BYTES;
    }
}

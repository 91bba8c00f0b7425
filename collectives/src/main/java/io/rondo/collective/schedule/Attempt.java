package io.rondo.collective.schedule;

import io.rondo.collective.node.Answer;
import io.rondo.collective.op.Reduction;
import io.rondo.transport.cudaipc.Devices;

/** A step that does a whole call on a board, unless the ranks find there that it cannot be done in that way. */
public abstract class Attempt extends Branch {
    /**
     * Does what can be done now.
     *
     * @return yes once the call is done; no, on all ranks alike, if it was given up with no buffer changed
     */
    protected abstract Answer attempt(Schedule run);

    protected static Devices devices(Schedule run) {
        return run.engine.p2p.devices();
    }

    protected static Reduction reduction(Schedule run) {
        return run.reduction();
    }

    /** Says that the attempt got further, though not to its end. */
    protected static void noteProgress(Schedule run) {
        run.noteProgress();
    }

    @Override
    final Answer ask(Schedule run) {
        return attempt(run);
    }
}

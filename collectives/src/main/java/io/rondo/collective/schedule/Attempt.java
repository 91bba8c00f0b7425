package io.rondo.collective.schedule;

import io.rondo.collective.node.Answer;
import io.rondo.collective.reduce.Reduction;
import io.rondo.staging.Devices;

/** A step that does a whole call on a board, unless the ranks find there that it cannot be done in that way. */
public abstract class Attempt extends Branch {
    /**
     * Does what can be done now.
     *
     * @return yes once the call is done; no, on all ranks alike, if it was given up with no buffer changed
     */
    protected abstract Answer attempt(Execution run);

    protected static Devices devices(Execution run) {
        return run.engine.messenger.devices();
    }

    protected static Reduction reduction(Execution run) {
        return run.reduction();
    }

    /** Says that the attempt got further, though not to its end. */
    protected static void noteProgress(Execution run) {
        run.noteProgress();
    }

    @Override
    final Answer ask(Execution run) {
        return attempt(run);
    }
}

package io.rondo.collective.schedule;

/** One instruction of a schedule. It belongs to one execution, and is ready to run again once it has ended. */
public abstract class Step {
    /** Does what can be done now, without waiting, and returns whether the step has ended. */
    protected abstract boolean advance(Schedule run);

    /** Completes the sentence "it waits for ...", while the step has not ended. */
    protected String awaited(Schedule run) {
        return "nothing";
    }
}

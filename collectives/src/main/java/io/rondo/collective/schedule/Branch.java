package io.rondo.collective.schedule;

import io.rondo.collective.segment.CollectiveSegment.Answer;

/** Asks a question that only the running schedule can answer, and skips some steps unless the answer is yes. */
public abstract class Branch extends Step {
    /** The step that follows a no. */
    int otherwise;

    /** One that always skips. */
    static Branch jump() {
        return new Branch() {
            @Override
            protected Answer ask(Schedule run) {
                return Answer.NO;
            }
        };
    }

    /** Does what can be done now. All ranks must come to the same answer. */
    protected abstract Answer ask(Schedule run);

    @Override
    protected final boolean advance(Schedule run) {
        Answer answer = ask(run);
        if (answer == Answer.NO) {
            run.continueAt(otherwise);
        }
        return answer != Answer.NOT_YET;
    }

    final void skipTo(int index) {
        otherwise = index;
    }
}

package io.rondo.collective.schedule;

import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.CollectiveSegment.Answer;
import java.util.function.LongFunction;

/** Asks a question that only the running schedule can answer, and skips some steps unless the answer is yes. */
public abstract class Branch extends Step {
    protected final CollectiveSegment segment;

    private int otherwise;

    protected Branch(CollectiveSegment segment) {
        this.segment = segment;
    }

    static Branch asking(CollectiveSegment segment, LongFunction<Answer> aboutCall) {
        return new Branch(segment) {
            @Override
            protected Answer ask(Schedule run) {
                return aboutCall.apply(run.number());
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

    @Override
    protected int[] awaitedRanks() {
        return segment.awaited();
    }

    @Override
    final boolean needsPeersInCall() {
        return !segment.isOpen() || !segment.flags().waitsForRoom();
    }

    final void skipTo(int index) {
        otherwise = index;
    }
}

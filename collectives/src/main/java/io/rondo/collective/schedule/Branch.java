package io.rondo.collective.schedule;

import io.rondo.collective.segment.Answer;
import io.rondo.collective.segment.CollectiveSegment;

/** Asks a question that only the running schedule can answer, and skips some steps unless the answer is yes. */
public abstract class Branch extends Step {
    protected final CollectiveSegment segment;

    private int otherwise;

    protected Branch(CollectiveSegment segment) {
        this.segment = segment;
    }

    /** Always skips. */
    static Branch jump(CollectiveSegment segment) {
        return new Branch(segment) {
            @Override
            protected Answer ask(Schedule run) {
                return Answer.NO;
            }
        };
    }

    /** Whether the node's ranks have this segment. They set it up on first use. */
    static Branch ifOpen(CollectiveSegment segment) {
        return new Branch(segment) {
            @Override
            protected Answer ask(Schedule run) {
                return segment.open(run.number());
            }
        };
    }

    /** Whether all the other ranks of the node have their buffers on a device, as this one has. */
    static Branch ifAllOnDevice(CollectiveSegment segment) {
        return new Branch(segment) {
            @Override
            protected Answer ask(Schedule run) {
                return segment.flags().allOnDevice(run.number());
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

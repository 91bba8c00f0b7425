package io.rondo.collective.schedule;

import io.rondo.collective.node.Answer;
import io.rondo.collective.node.CollectiveSegment;

/** Asks a question that only the running schedule can answer, and skips some steps unless the answer is yes. */
abstract class Branch extends Step {
    private int otherwise;

    /** A branch that always skips. */
    static Branch jump() {
        return new Branch() {
            @Override
            Answer ask(Schedule run) {
                return Answer.NO;
            }
        };
    }

    /** Whether the node's ranks have this board. They set it up on first use. */
    static Branch ifOpen(CollectiveSegment board) {
        return new Branch() {
            @Override
            Answer ask(Schedule run) {
                return board.open(run.messageTag());
            }

            @Override
            protected String awaited(Schedule run) {
                return board.awaited();
            }
        };
    }

    /** Whether all the other ranks of the node have their buffers on a device, as this one has. */
    static Branch ifAllOnDevice(CollectiveSegment board) {
        return new Branch() {
            @Override
            Answer ask(Schedule run) {
                return board.rounds().allOnDevice();
            }

            @Override
            protected String awaited(Schedule run) {
                return board.awaited();
            }
        };
    }

    /** Gives {@link #ifAllOnDevice} its no where the algorithm itself posts nothing. It waits for no reply. */
    static Step notAllOnDevice(CollectiveSegment board) {
        return new Step() {
            @Override
            protected boolean advance(Schedule run) {
                if (!board.rounds().mayPost(0)) {
                    return false;
                }
                board.rounds().post(0);
                return true;
            }

            @Override
            protected String awaited(Schedule run) {
                return board.awaited();
            }
        };
    }

    abstract Answer ask(Schedule run);

    final void skipTo(int index) {
        otherwise = index;
    }

    @Override
    protected final boolean advance(Schedule run) {
        Answer answer = ask(run);
        if (answer == Answer.NO) {
            run.continueAt(otherwise);
        }
        return answer != Answer.NOT_YET;
    }
}

package io.rondo.collective.pattern;

import io.rondo.collective.node.Board;
import io.rondo.collective.schedule.BoardStep;
import io.rondo.collective.schedule.Execution;
import io.rondo.collective.schedule.Region;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;

/** What the reductions on a board share. Their elements have no gaps, so any range of them is plain bytes. */
abstract class BoardReduction extends BoardStep {
    /** The rank that gets the result, or {@link #EVERYONE}. */
    final int root;

    final long count;
    final int elementBytes;

    private final Layout element;
    private final Payload left = new Payload();
    private final Payload right = new Payload();
    private final Payload sum = new Payload();

    BoardReduction(Board board, Region input, Region output, int root) {
        super(board, input, output);
        this.root = root;
        this.count = input.count();
        this.element = input.layout();
        this.elementBytes = (int) element.size();
    }

    @Override
    protected final long size() {
        return count * elementBytes;
    }

    final boolean getsResult() {
        return root == EVERYONE || root == board.rank();
    }

    /** Points a payload at a rank's operand for the piece of the vector that starts at an element. */
    abstract Payload operand(int peer, long first, int elements, Payload into);

    /** Reduces all ranks' operands for a piece, in rank order, to a place in some memory. */
    final void fold(Execution run, long first, int elements, Memory to, long offset) {
        at(to, offset, elements, sum);
        Payload soFar = operand(0, first, elements, left);
        for (int peer = 1; peer < board.size(); peer++) {
            combine(run, soFar, operand(peer, first, elements, right), sum);
            soFar = sum;
        }
    }

    final Payload inInput(long first, int elements, Payload into) {
        return at(input.memory(), input.offset() + first * elementBytes, elements, into);
    }

    final Payload at(Memory memory, long offset, int elements, Payload into) {
        return into.set(memory, offset, element, elements);
    }

    /** How many of the wanted elements from a first one the vector has. */
    final int available(long first, int wanted) {
        return (int) Math.max(0, Math.min(wanted, count - first));
    }

    @Override
    protected final void end() {
        super.end();
        left.clear();
        right.clear();
        sum.clear();
    }
}

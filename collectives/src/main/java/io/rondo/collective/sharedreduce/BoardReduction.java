package io.rondo.collective.sharedreduce;

import io.rondo.collective.node.CollectiveSegment;
import io.rondo.collective.node.Rounds;
import io.rondo.collective.schedule.BoardStep;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;

/** What the reductions on a board share. They post and combine elements in packed form. */
abstract class BoardReduction extends BoardStep {
    private static final int CACHE_LINE = 64;
    private static final int SHORT_ARRAY_BYTES = 512;

    /** The rank that gets the result, or {@link #EVERYONE}. */
    final int root;

    final long count;
    final int elementBytes;

    BoardReduction(CollectiveSegment board, Region input, Region output, Call call) {
        super(board, input, output, input.bytes());
        this.root = call.kind().hasRoot() ? call.root() : EVERYONE;
        this.count = input.count();
        this.elementBytes = (int) input.layout().size();
    }

    final boolean getsResult() {
        return root == EVERYONE || root == board.rank();
    }

    /** The elements in each rank's share of a chunk: an even part of the vector, if that fits in so many bytes. */
    static int shareOf(Region vector, int ranks, int bytes) {
        int element = (int) vector.layout().size();
        int room = bytes / element;
        int line = Math.max(1, CACHE_LINE / element);
        long even = pieces(pieces(vector.count(), ranks), line) * line;
        return (int) Math.min(even, room < line ? room : room / line * line);
    }

    /** How many of the wanted elements from a first one the vector has. */
    final int available(long first, int wanted) {
        return (int) Math.max(0, Math.min(wanted, count - first));
    }

    /** Whether the arithmetic can work on a buffer where it lies. A short array is quicker copied than held for it. */
    static boolean isOperand(Payload buffer) {
        return buffer.isContiguous()
                && (buffer.bytes() > SHORT_ARRAY_BYTES || buffer.memory().kind() != MemoryKind.HEAP);
    }

    /** The memory that has some elements of this rank's input in packed form, at {@link #ownOffset}. */
    final Memory own(long first, int elements) {
        if (isOperand(input)) {
            return input.memory();
        }
        input.pack(first * elementBytes, board.workbench(), ownOffset(first), (long) elements * elementBytes);
        return board.workbench();
    }

    final long ownOffset(long first) {
        return isOperand(input) ? input.start() + first * elementBytes : board.slotBytes();
    }

    /**
     * Reduces a piece of the vector in rank order, to a place in some memory. Only the last combination writes there, so
     * it may be this rank's own input, or the start of the workbench.
     *
     * @param postBytes the length of the last posts, which hold the other ranks' operands
     * @param position where in each post its operand starts
     */
    final void fold(Schedule run, long first, int elements, int postBytes, long position, Memory to, long offset) {
        Rounds posts = board.rounds();
        Memory own = own(first, elements);
        long ownOffset = ownOffset(first);
        Memory sum = board.rank() == 0 ? own : posts.memory();
        long sumOffset = board.rank() == 0 ? ownOffset : posts.inbox(0, postBytes) + position;
        for (int peer = 1; peer < board.size(); peer++) {
            Memory operand = peer == board.rank() ? own : posts.memory();
            long operandOffset = peer == board.rank() ? ownOffset : posts.inbox(peer, postBytes) + position;
            Memory next = peer == board.size() - 1 ? to : board.workbench();
            long nextOffset = peer == board.size() - 1 ? offset : 0;
            run.combineOnHost(sum, sumOffset, operand, operandOffset, next, nextOffset, elements);
            sum = next;
            sumOffset = nextOffset;
        }
    }
}

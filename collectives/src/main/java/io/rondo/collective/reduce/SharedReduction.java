package io.rondo.collective.reduce;

import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.SegmentStep;
import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.SequenceFlags;
import io.rondo.memory.Memory;

/** What the reductions in a shared segment have in common. They write and combine elements in packed form. */
abstract class SharedReduction extends SegmentStep {
    private static final int CACHE_LINE = 64;

    /** The rank that gets the result, or {@link #EVERYONE}. */
    final int root;

    final int elementBytes;

    SharedReduction(CollectiveSegment segment, Call call) {
        super(segment);
        this.root = call.kind().hasRoot() ? call.root() : EVERYONE;
        this.elementBytes = (int) call.input().layout().size();
    }

    final boolean getsResult() {
        return root == EVERYONE || root == segment.rank;
    }

    /** The elements in each rank's share of a chunk: an even part of the vector, if that fits in so many bytes. */
    static int shareOf(long count, int element, int ranks, int bytes) {
        int room = bytes / element;
        int line = Math.max(1, CACHE_LINE / element);
        long even = pieces(pieces(count, ranks), line) * line;
        return (int) Math.min(even, room < line ? room : room / line * line);
    }

    /** How many of the wanted elements from a first one the vector has. */
    final int available(long first, int wanted) {
        return (int) Math.max(0, Math.min(wanted, input.count() - first));
    }

    /** The memory that has some elements of this rank's input in packed form, at {@link #ownOffset}. */
    final Memory own(Schedule run, long first, int elements) {
        if (input.isContiguous()) {
            return input.memory;
        }
        input.pack(first * elementBytes, run.stepScratch(), ownOffset(first), (long) elements * elementBytes);
        return run.stepScratch();
    }

    final long ownOffset(long first) {
        return input.isContiguous() ? input.start() + first * elementBytes : segment.slotBytes();
    }

    /**
     * Reduces a piece of the vector in rank order, to a place in some memory. Only the last combination writes there, so
     * it may be this rank's own input, or the start of the scratch memory.
     *
     * @param published the length of the last phase's data, which holds the other ranks' operands
     * @param position where in each rank's data its operand starts
     */
    final void fold(Schedule run, long first, int elements, int published, long position, Memory to, long offset) {
        SequenceFlags flags = segment.flags();
        Memory own = own(run, first, elements);
        long ownOffset = ownOffset(first);
        Memory sum = segment.rank == 0 ? own : flags.memory;
        long sumOffset = segment.rank == 0 ? ownOffset : flags.dataOf(0, published) + position;
        for (int peer = 1; peer < segment.size(); peer++) {
            Memory operand = peer == segment.rank ? own : flags.memory;
            long operandOffset = peer == segment.rank ? ownOffset : flags.dataOf(peer, published) + position;
            Memory next = peer == segment.size() - 1 ? to : run.stepScratch();
            long nextOffset = peer == segment.size() - 1 ? offset : 0;
            run.combineOnHost(sum, sumOffset, operand, operandOffset, next, nextOffset, elements);
            sum = next;
            sumOffset = nextOffset;
        }
    }
}

package io.rondo.collective.schedule;

import io.rondo.collective.op.Reduction;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;

/** A reduction of elements with gaps, made to work on their packed form: it lays out a piece of them at a time. */
final class PackedReduction implements Reduction {
    private static final long PIECE_BYTES = 64 << 10;

    private final Schedule run;
    private final Layout element;
    private final long piece;
    private final Region operand;
    private final Payload copy = new Payload();

    /** Wraps whichever reduction a run has. */
    PackedReduction(Schedule run, Layout element) {
        this.run = run;
        this.element = element;
        this.piece = Math.max(1, PIECE_BYTES / Math.max(element.size(), Math.abs(element.extent())));
        this.operand = Region.inScratch(Region.Place.HOST_SCRATCH, 0, element, piece);
    }

    @Override
    public boolean isCommutative() {
        return run.reduction().isCommutative();
    }

    @Override
    public void combine(Memory left, long leftAt, Memory right, long rightAt, Memory to, long at, long count) {
        Memory room = run.workspace().takeOnHost(2 * operand.scratchEnd());
        long leftOrigin = operand.offset();
        long rightOrigin = operand.scratchEnd() + leftOrigin;
        try {
            for (long done = 0; done < count; done += piece) {
                long elements = Math.min(piece, count - done);
                long skip = done * element.size();
                long bytes = elements * element.size();
                copy.set(room, leftOrigin, element, elements).unpack(0, left, leftAt + skip, bytes);
                copy.set(room, rightOrigin, element, elements).unpack(0, right, rightAt + skip, bytes);
                run.reduction().combine(room, leftOrigin, room, rightOrigin, room, rightOrigin, elements);
                copy.pack(0, to, at + skip, bytes);
            }
        } finally {
            run.workspace().give(room);
        }
    }
}

package io.rondo.collective.pattern;

import io.rondo.collective.node.CollectiveSegment;
import io.rondo.collective.node.Rounds;
import io.rondo.collective.schedule.BoardStep;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.ScheduleBuilder;
import io.rondo.memory.Memory;

/**
 * An exchange of equal blocks on a board. Each round carries the next piece of every block. A rank takes its own block
 * straight from its input, unless that has gaps.
 */
public final class BoardExchange extends BoardStep {

    /** The size of a block of the output. Only a faulty call makes it differ. */
    private final long room;

    private final int cells;
    private final int piece;
    private final boolean ownBlockInPlace;

    /**
     * Makes the step.
     *
     * @param input one block for all ranks, or a block for each
     * @param output a block from each rank
     */
    private BoardExchange(CollectiveSegment board, Region input, Region output, long blockBytes) {
        super(board, input, output, blockBytes);
        this.room = output.bytes() / board.size();
        this.cells = input.bytes() > blockBytes ? board.size() : 1;
        this.piece = (int) Math.max(1, Math.min(blockBytes, board.slotBytes() / cells));
        this.rounds = pieces(blockBytes, piece);
        this.ownBlockInPlace = input.sameAs(output.part(board.rank(), board.size()));
    }

    @Override
    protected int source(long index) {
        return EVERYONE;
    }

    @Override
    protected int length(long index) {
        return cells * piece;
    }

    @Override
    protected void write(Schedule run, long index, long offset) {
        Memory memory = board.rounds().memory();
        if (piece == size) {
            input.pack(0, memory, offset, length(index));
            return;
        }
        for (int cell = 0; cell < cells; cell++) {
            if (cells == 1 || cell != board.rank() || !input.isContiguous()) {
                input.pack(cell * size + index * piece, memory, offset + (long) cell * piece, pieceBytes(index));
            }
        }
    }

    @Override
    protected void read(Schedule run, long index) {
        if (size > room) {
            run.truncated(size, room);
            return;
        }
        Rounds posts = board.rounds();
        long cell = cells == 1 ? 0 : board.rank();
        for (int peer = 0; peer < board.size(); peer++) {
            long to = peer * room + index * piece;
            if (peer != board.rank() || !input.isContiguous()) {
                output.unpack(to, posts.memory(), posts.inbox(peer, length(index)) + cell * piece, pieceBytes(index));
            } else if (!ownBlockInPlace) {
                output.unpack(to, input.memory(), input.start() + cell * size + index * piece, pieceBytes(index));
            }
        }
    }

    /** Adds the step for an allgather or an alltoall. */
    public static void write(ScheduleBuilder plan, Call call) {
        long blockBytes = call.input().bytes();
        plan.onBoard(
                Parts.joined(call.inputs()),
                Parts.joined(call.outputs()),
                (board, input, output) -> new BoardExchange(board, input, output, blockBytes));
    }

    private long pieceBytes(long index) {
        return Math.min(piece, size - index * piece);
    }
}

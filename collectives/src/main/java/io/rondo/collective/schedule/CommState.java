package io.rondo.collective.schedule;

import io.rondo.collective.node.BoardSupply;
import io.rondo.collective.node.Boards;
import io.rondo.protocol.Context;
import org.jspecify.annotations.Nullable;

/** What the collectives of one communicator share on one rank: their contexts, their boards, and their order. */
public final class CommState {
    /** The plane of a communicator's contexts that keeps collectives apart from the user's messages. */
    private static final int PLANE = 1;

    final Engine engine;
    final Context local;
    final @Nullable Context remote;
    final Boards boards;

    private int calls;
    private int running;
    private long ticketsTaken;
    private long turn;
    private @Nullable Runnable whenIdle;

    /**
     * Describes a communicator. Nothing is sent or mapped yet.
     *
     * @param remote the other group, on an intercommunicator
     */
    public CommState(Engine engine, BoardSupply supply, Context local, @Nullable Context remote) {
        this.engine = engine;
        this.local = local.withOffset(PLANE);
        this.remote = remote == null ? null : remote.withOffset(PLANE);
        this.boards = new Boards(supply, this.local);
    }

    /** A number that changes when schedules could be written with fewer branches than before. */
    public int edition() {
        return boards.settled();
    }

    /** Closes the boards and runs an action, as soon as no collective is under way. */
    public void free(Runnable action) {
        whenIdle = action;
        closeIfIdle();
    }

    /** Registers a collective, and returns the tag of its messages: all ranks start them in the same order. */
    int begin() {
        running++;
        return calls++ & Integer.MAX_VALUE;
    }

    void end() {
        running--;
        closeIfIdle();
    }

    /** Collectives use the boards one at a time, in the order in which they were started. */
    long takeTicket() {
        return ticketsTaken++;
    }

    boolean isTurnOf(long ticket) {
        return turn == ticket;
    }

    void passTurn() {
        turn++;
    }

    private void closeIfIdle() {
        if (whenIdle != null && running == 0) {
            boards.close();
            whenIdle.run();
        }
    }
}

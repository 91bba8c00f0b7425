package io.rondo.collective.schedule;

import io.rondo.collective.node.BoardSupply;
import io.rondo.collective.node.Boards;
import io.rondo.protocol.Context;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the collectives of one communicator share on one rank: their contexts, their boards, and their order. */
public final class Venue {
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
    public Venue(Engine engine, BoardSupply supply, Context local, @Nullable Context remote) {
        this.engine = engine;
        this.local = local.plane(PLANE);
        this.remote = remote == null ? null : remote.plane(PLANE);
        this.boards = new Boards(supply, this.local);
    }

    /**
     * Writes the schedule for a call.
     *
     * @param fixed the algorithm, if the table has no say
     * @param snapshot whether to read the input from a copy, since the output may overwrite it
     */
    public Execution plan(
            Call call, @Nullable Algorithm fixed, boolean commutative, boolean onDevice, boolean snapshot) {
        Script script = new Script(engine, this, commutative, onDevice);
        Plan plan = new Plan(script, local);
        Runnable steps = () -> {
            Dispatch dispatch = new Dispatch(plan, script, snapshot ? withInputCopied(plan, call) : call, true);
            if (fixed == null) {
                dispatch.write();
            } else {
                dispatch.follow(fixed, Call.total(call.inputs()));
            }
        };
        String description = describe(call);
        if (engine.parameters.check()) {
            script.when(new Agreement(engine.messenger, local, description), steps);
        } else {
            script.scope(steps);
        }
        return new Execution(script, description);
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

    /** The call in the words that all ranks of this group would use. */
    private String describe(Call call) {
        Kind kind = call.kind();
        if (remote != null) {
            return kind.label() + " on an intercommunicator";
        }
        long bytes = kind == Kind.ALLGATHERV ? Call.total(call.outputs()) : call.bytes();
        return kind.label()
                + (kind.hasSize() ? " of " + bytes + " bytes" : "")
                + (kind.hasRoot() ? " with root " + call.root() : "");
    }

    private static Call withInputCopied(Plan plan, Call call) {
        List<Region> inputs = call.inputs();
        List<Region> copies = new ArrayList<>();
        Region room = call.kind().reduces()
                ? plan.scratchLike(call.input()
                        .resized(inputs.stream().mapToLong(Region::count).sum()))
                : plan.scratchBytes(Call.total(inputs));
        long used = 0;
        for (Region input : inputs) {
            Region copy = room.slice(used, call.kind().reduces() ? input.count() : input.bytes());
            plan.copy(input, copy);
            copies.add(copy);
            used += copy.count();
        }
        return new Call(call.kind(), copies, call.outputs(), call.root());
    }
}

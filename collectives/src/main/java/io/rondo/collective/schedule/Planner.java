package io.rondo.collective.schedule;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the schedule for one call: the check and the snapshot that it may need, and then its algorithm. */
public final class Planner {
    private final CommState venue;
    private final Script script;
    private final ScheduleBuilder plan;

    /** Begins a schedule, which can then be written once. */
    public Planner(CommState venue, boolean commutative, boolean onDevice) {
        this.venue = venue;
        this.script = new Script(venue, commutative, onDevice);
        this.plan = new ScheduleBuilder(script, venue.local);
    }

    /**
     * Writes the schedule.
     *
     * @param fixed the algorithm, if the table has no say
     * @param snapshot whether to read the input from a copy, since the output may overwrite it
     */
    public Schedule write(Call call, @Nullable Algorithm fixed, boolean snapshot) {
        Runnable steps = () -> {
            Choice choice = new Choice(plan, script, snapshot ? withInputCopied(call) : call, true);
            if (fixed == null) {
                choice.write();
            } else {
                choice.follow(fixed, Call.total(call.inputs()));
            }
        };
        String description = describe(call);
        if (plan.parameters().check()) {
            script.when(new Agreement(venue.engine.p2p, venue.local, description), steps);
        } else {
            script.scope(steps);
        }
        return new Schedule(script, description);
    }

    /** The call in the words that all ranks of this group would use. */
    private String describe(Call call) {
        CollectiveKind kind = call.kind();
        if (venue.remote != null) {
            return kind.label() + " on an intercommunicator";
        }
        long bytes = kind == CollectiveKind.ALLGATHERV ? Call.total(call.outputs()) : call.bytes();
        return kind.label()
                + (kind.hasSize() ? " of " + bytes + " bytes" : "")
                + (kind.hasRoot() ? " with root " + call.root() : "");
    }

    private Call withInputCopied(Call call) {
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

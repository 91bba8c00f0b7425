package io.rondo.collective;

import io.rondo.collective.schedule.CommState;
import io.rondo.collective.schedule.Schedule;
import io.rondo.progress.Operation;
import java.util.ArrayList;
import java.util.List;

/** Starts a communicator's collectives, on the schedule of an earlier call of the same shape if it still has one. */
final class Schedules {
    private static final int KEPT_SCHEDULES = 32;

    /** Bounds the heap that they take, since the schedules of huge vectors are long. */
    private static final int KEPT_STEPS = 1 << 16;

    private final CommState venue;
    private final Calls calls;

    /** Oldest first. */
    private final List<Entry> kept = new ArrayList<>();

    private int keptSteps;
    private int edition;

    /** Where the last call found its schedule. Programs repeat a call or a cycle of calls, so the search starts there. */
    private int last;

    Schedules(CommState venue, Calls calls) {
        this.venue = venue;
        this.calls = calls;
    }

    Operation start(Arguments arguments) {
        Schedule execution = scheduleFor(arguments);
        execution.start(arguments.send.buffer, arguments.receive.buffer, arguments.reduction);
        return execution;
    }

    void forget() {
        kept.clear();
        keptSteps = 0;
        last = 0;
    }

    void free(Runnable whenIdle) {
        forget();
        venue.free(whenIdle);
    }

    private Schedule scheduleFor(Arguments arguments) {
        if (edition != venue.edition()) {
            edition = venue.edition();
            forget();
        }
        for (int tried = 0; tried < kept.size(); tried++) {
            Entry entry = kept.get(last);
            if (entry.execution.isIdle() && entry.shape.fits(arguments)) {
                return entry.execution;
            }
            last = last + 1 < kept.size() ? last + 1 : 0;
        }
        return keep(new Entry(new CallShape(arguments), calls.plan(venue, arguments)));
    }

    private Schedule keep(Entry entry) {
        keptSteps += entry.execution.length();
        while (kept.size() == KEPT_SCHEDULES || (keptSteps > KEPT_STEPS && !kept.isEmpty())) {
            keptSteps -= kept.remove(0).execution.length();
        }
        last = kept.size();
        kept.add(entry);
        return entry.execution;
    }

    private record Entry(CallShape shape, Schedule execution) {}
}

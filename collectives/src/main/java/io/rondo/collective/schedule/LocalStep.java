package io.rondo.collective.schedule;

import io.rondo.progress.Operation;
import org.jspecify.annotations.Nullable;

/** Work that needs no other rank. The schedule waits for it, since a device takes its own time. */
abstract class LocalStep extends Step {
    private @Nullable Operation pending;

    static Step copy(Region from, Region to) {
        return new LocalStep() {
            @Override
            Operation start(Schedule run) {
                return run.engine.p2p.copy(run.bind(from, run.first), run.bind(to, run.second));
            }
        };
    }

    static Step combine(Region left, Region right, Region result) {
        return new LocalStep() {
            @Override
            Operation start(Schedule run) {
                return run.engine.workspace.combine(
                        run.reduction(),
                        run.bind(left, run.first),
                        run.bind(right, run.second),
                        run.bind(result, run.third));
            }
        };
    }

    abstract Operation start(Schedule run);

    @Override
    protected final boolean advance(Schedule run) {
        Operation operation = pending == null ? start(run) : pending;
        boolean ended = run.retire(operation);
        pending = ended ? null : operation;
        return ended;
    }

    @Override
    protected final String awaited(Schedule run) {
        return "the device";
    }
}

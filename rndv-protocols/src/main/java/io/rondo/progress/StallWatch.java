package io.rondo.progress;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.util.Locale;

/** Watches one long wait, or a loop of tests: has the operation look after its peers, and reports a stall. */
public final class StallWatch {

    private final ProgressEngine engine;
    private long quietSince;
    private long lastCheck;
    private long activity;
    private boolean reported;

    public StallWatch(ProgressEngine engine, long since) {
        this.engine = engine;
        this.quietSince = since;
        this.lastCheck = since;
        this.activity = engine.supervisor.activity();
    }

    /** Does nothing if the last check was recent. */
    public void check(Operation operation, String call, boolean blocked, long now) {
        if (now - lastCheck < engine.checkNanos) {
            return;
        }
        lastCheck = now;
        operation.checkPeers();
        RondoException deadEnd = operation.done ? null : operation.deadEnd();
        if (deadEnd != null && (blocked || deadEnd.errorClass == ErrorClass.PROC_ABORTED)) {
            operation.giveUp(deadEnd);
            return;
        }
        long latest = engine.supervisor.activity();
        if (latest != activity) {
            activity = latest;
            quietSince = now;
        } else if (now - quietSince >= engine.stallNanos && !reported && !operation.done) {
            String wait = String.format(
                    Locale.ROOT,
                    "%s has waited %.1f s for %s%s",
                    blocked ? call : "a loop of " + call,
                    engine.stallNanos / 1e9,
                    operation.describe(),
                    deadEnd == null ? "" : "; " + deadEnd.getMessage());
            if (engine.abortOnStall || !engine.supervisor.observe(wait, now - quietSince)) {
                reported = true;
                engine.supervisor.stall(wait, engine.abortOnStall);
            }
        }
    }
}

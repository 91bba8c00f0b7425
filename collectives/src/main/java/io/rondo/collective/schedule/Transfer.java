package io.rondo.collective.schedule;

import io.rondo.datatype.Payload;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.SendMode;
import org.jspecify.annotations.Nullable;

/** Starts a send or a receive, and goes on at once. {@link ScheduleBuilder#await} waits for its end. */
public final class Transfer extends Step {
    private final Context context;
    private final int peer;
    private final Region region;
    private final boolean outward;
    private @Nullable Operation pending;

    Transfer(Context context, int peer, Region region, boolean outward) {
        this.context = context;
        this.peer = peer;
        this.region = region;
        this.outward = outward;
    }

    @Override
    protected boolean advance(Schedule run) {
        PointToPoint p2p = run.engine.p2p;
        Payload data = run.bind(region, run.first);
        Operation started = outward
                ? p2p.send(context, peer, run.messageTag(), data, SendMode.STANDARD)
                : p2p.receive(context, peer, run.messageTag(), data);
        if (!run.retire(started)) {
            pending = started;
        }
        return true;
    }

    /** The step that waits for this transfer. */
    Step end() {
        return new Step() {
            @Override
            protected boolean advance(Schedule run) {
                if (pending != null && run.retire(pending)) {
                    pending = null;
                }
                return pending == null;
            }

            @Override
            protected String awaited(Schedule run) {
                return "rank " + context.peer(peer) + (outward ? " to receive" : " to send");
            }
        };
    }
}

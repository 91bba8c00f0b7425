package io.rondo.collective.schedule;

import io.rondo.datatype.Payload;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.ReceiveRequest;
import org.jspecify.annotations.Nullable;

/** Starts a send or a receive, and goes on at once. {@link ScheduleBuilder#await} waits for its end. */
public final class Transfer extends Step {
    private final Context context;
    final int peer;
    final Region region;
    final boolean outward;

    private @Nullable Operation pending;
    private long bytes;

    /** A whole block that is empty makes no message, but any other empty region makes one without data. */
    Transfer(Context context, int peer, Region region, boolean outward) {
        this.context = context;
        this.peer = peer;
        this.region = region;
        this.outward = outward;
    }

    @Override
    protected boolean advance(Schedule run) {
        Payload data = run.bind(region, run.first);
        bytes = data.bytes();
        if (bytes > 0 || region.blocks() == null) {
            PointToPoint p2p = run.resources.p2p;
            int tag = CommState.tagOf(run.number());
            pending = outward
                    ? p2p.sendSigned(
                            context, peer, tag, data, run.messageSignature(true, bytes), run.messageSize(bytes))
                    : p2p.receive(context, peer, tag, data);
        }
        return true;
    }

    @Override
    protected boolean stop() {
        if (pending != null) {
            pending.cancel();
            if (!pending.isDone()) {
                return false;
            }
            pending.release();
            pending = null;
        }
        return true;
    }

    /** Whether, in this run, it is a message to or from a rank of the world. */
    boolean isWith(int worldRank, boolean sending, Schedule run) {
        return outward == sending
                && context.peer(peer) == worldRank
                && (region.blocks() == null || run.bind(region, run.first).bytes() > 0);
    }

    /** The step that waits for this transfer. */
    final class End extends Step {
        @Override
        protected boolean advance(Schedule run) {
            Operation operation = pending;
            if (operation == null) {
                return true;
            }
            if (!operation.isDone()
                    || operation.isCancelled()
                    || (!outward && !run.acceptsMessage(context.peer(peer), (ReceiveRequest) operation, bytes))) {
                return false;
            }
            pending = null;
            run.retire(operation);
            return true;
        }

        @Override
        protected int[] awaitedRanks() {
            return new int[] {context.peer(peer)};
        }

        @Override
        protected String awaited() {
            return "rank " + context.peer(peer) + (outward ? " to receive" : " to send");
        }

        /** Only a transfer that nothing has matched can be cancelled. */
        @Override
        boolean isStrandedBy(int worldRank, boolean receivesNoMore) {
            if ((outward && !receivesNoMore) || pending == null || context.peer(peer) != worldRank) {
                return false;
            }
            pending.cancel();
            return pending.isCancelled();
        }
    }
}

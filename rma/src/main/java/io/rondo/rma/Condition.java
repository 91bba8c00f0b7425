package io.rondo.rma;

import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.Finalization;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.Pollable;
import java.util.BitSet;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A wait for something that a peer brings about, by a message or by a word of shared memory and our doorbell. */
final class Condition extends Operation implements Pollable {
    private final Window window;
    private final PointToPoint p2p;
    private final Target peer;
    private final Awaited awaited;
    private final BooleanSupplier holds;

    /** What is waited for, in words. */
    enum Awaited {
        POST("%s to call post"),
        COMPLETE("%s to call complete"),
        LOCK("the lock of %s, which another rank holds or has asked for first"),
        ACCESSES("its accesses to %s to end"),
        SERVED("the last answers of %s to leave");

        private final String format;

        Awaited(String format) {
            this.format = format;
        }
    }

    Condition(Window window, Target peer, Awaited awaited, BooleanSupplier holds) {
        this.window = window;
        this.peer = peer;
        this.awaited = awaited;
        this.holds = holds;
        p2p = window.p2p;
    }

    /** Waits, or else only looks as a test does; returns whether the condition holds. */
    boolean settle(boolean wait, String call) {
        if (holds.getAsBoolean()) {
            return true;
        }
        p2p.progress.add(this);
        try {
            if (wait) {
                p2p.progress.await(this, call);
            } else {
                p2p.progress.test(this, call);
            }
        } finally {
            p2p.progress.remove(this);
        }
        if (isDone()) {
            releaseOrThrow();
        }
        return isDone();
    }

    @Override
    public boolean poll() {
        if (isDone() || !holds.getAsBoolean()) {
            return false;
        }
        complete();
        return true;
    }

    /** A rank in Finalize still serves its windows, but makes no more calls. */
    @Override
    public @Nullable RondoException deadEnd() {
        RondoException loss = p2p.connections == null ? null : p2p.connections.lossIn(window.context, PointToPoint.ANY);
        if (loss != null) {
            return loss;
        }
        return needsCall() && p2p.finalization.hasFinalized(peer.worldRank) ? Finalization.error(peer + " has") : null;
    }

    @Override
    public boolean isHeldUpBy(BitSet worldRanks) {
        return needsCall() && worldRanks.get(peer.worldRank);
    }

    @Override
    public String describe() {
        return awaited.format.formatted(peer) + "," + p2p.contexts.describe(window.context.id());
    }

    private boolean needsCall() {
        return awaited == Awaited.POST || awaited == Awaited.COMPLETE;
    }
}

package io.rondo.rma;

import io.rondo.diagnostics.RondoException;
import io.rondo.progress.ConditionWait;
import io.rondo.protocol.Finalization;
import io.rondo.protocol.PointToPoint;
import java.util.BitSet;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A wait for something that a peer brings about, by a message or by a word of shared memory and our doorbell. */
final class Condition extends ConditionWait {
    private final Window window;
    private final PointToPoint p2p;
    private final Target peer;
    private final Awaited awaited;

    /** What is waited for, in words. */
    enum Awaited {
        POST("%s to call post"),
        COMPLETE("%s to call complete"),
        LOCK("the lock of %s, which another rank holds or has asked for first"),
        ACCESSES("its accesses to %s to end"),
        SERVED("the end of the accesses that it serves for %s");

        private final String format;

        Awaited(String format) {
            this.format = format;
        }
    }

    Condition(Window window, Target peer, Awaited awaited, BooleanSupplier holds) {
        super(window.p2p.progress, holds);
        this.window = window;
        this.peer = peer;
        this.awaited = awaited;
        p2p = window.p2p;
    }

    /** A rank in Finalize still serves its windows, but makes no more calls. */
    @Override
    public @Nullable RondoException deadEnd() {
        RondoException loss = p2p.lossIn(window.context, PointToPoint.ANY);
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

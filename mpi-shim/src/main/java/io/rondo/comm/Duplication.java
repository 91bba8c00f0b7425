package io.rondo.comm;

import io.rondo.collective.ArrayCollectives;
import io.rondo.comm.Communicator.GroupWithIds;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Duplicates a communicator without waiting: one allgather of new context ids, and what follows when it has ended. */
public final class Duplication extends Operation implements Operation.Listener {
    private final Communicator original;
    private final Consumer<Communicator> taker;

    /** An intercommunicator needs a second id from each rank, for its hidden intracommunicator. */
    private final int width;

    private final int[] table;
    private final Operation exchange;

    /** Starts, and hands the duplicate to {@code taker} just before the operation completes. */
    public static Operation start(Communicator original, Consumer<Communicator> taker) {
        return new Duplication(original, taker);
    }

    private Duplication(Communicator original, Consumer<Communicator> taker) {
        this.original = original;
        this.taker = taker;
        width = original.isInter() ? 2 : 1;
        int[] ids = new int[width];
        Arrays.setAll(ids, index -> original.newContextId());
        table = new int[width * original.whole().size];
        exchange = ArrayCollectives.allGather(original.whole().collectives, ids, table);
        if (exchange.isDone()) {
            onDone(0);
        } else {
            exchange.reportTo(this, 0);
        }
    }

    @Override
    public void onDone(int index) {
        try {
            exchange.releaseOrThrow();
            taker.accept(duplicate());
        } catch (RondoException e) {
            fail(e);
        }
        complete();
    }

    @Override
    protected @Nullable Operation waitsFor() {
        return isDone() ? null : exchange;
    }

    @Override
    public String describe() {
        return "the duplication of a communicator, by " + exchange.describe();
    }

    private Communicator duplicate() {
        ProcessGroup everyone = original.whole().local();
        GroupWithIds all = new GroupWithIds(everyone, IntExchange.column(table, width, 0));
        if (!original.isInter()) {
            return original.newIntra(all, original.topology);
        }
        GroupWithIds both = new GroupWithIds(everyone, IntExchange.column(table, width, 1));
        return original.newInter(all.part(original.local()), all.part(original.remote()), both);
    }
}

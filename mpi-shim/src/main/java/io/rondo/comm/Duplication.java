package io.rondo.comm;

import io.rondo.comm.Communicator.GroupWithIds;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.transport.Pollable;
import java.util.function.Consumer;

/** Duplicates a communicator without waiting: one allgather of new context ids, and what follows when it has ended. */
public final class Duplication extends Operation implements Pollable {
    private final Communicator original;
    private final Consumer<Communicator> taker;
    private final ProgressEngine progress;

    /** An intercommunicator needs a second id from each rank, for its hidden intracommunicator. */
    private final int width;

    private final int[] table;
    private final Operation exchange;

    private Duplication(Communicator original, Consumer<Communicator> taker) {
        this.original = original;
        this.taker = taker;
        progress = original.p2p().progress;
        width = original.isInter() ? 2 : 1;
        int[] ids = new int[width];
        for (int i = 0; i < width; i++) {
            ids[i] = original.newContextId();
        }
        table = new int[width * original.whole().local().size()];
        exchange = IntExchange.startAllGather(original.whole(), ids, table);
    }

    /** Starts, and hands the duplicate to {@code taker} just before the operation completes. */
    public static Operation start(Communicator original, Consumer<Communicator> taker) {
        Duplication duplication = new Duplication(original, taker);
        duplication.progress.add(duplication);
        return duplication;
    }

    @Override
    public boolean poll() {
        if (!exchange.isDone()) {
            return false;
        }
        progress.remove(this);
        try {
            exchange.releaseOrThrow();
            taker.accept(duplicate());
        } catch (RondoException e) {
            fail(e);
        }
        complete();
        return true;
    }

    @Override
    public int prepareToSleep() {
        return exchange.isDone() ? STAY_AWAKE : NO_DESCRIPTOR;
    }

    @Override
    public String describe() {
        return "the duplication of a communicator, by " + exchange.describe();
    }

    private Communicator duplicate() {
        ProcessGroup everyone = original.whole().local();
        GroupWithIds all = new GroupWithIds(everyone, IntExchange.column(table, width, 0));
        if (!original.isInter()) {
            return original.newIntra(all, original.topology());
        }
        GroupWithIds both = new GroupWithIds(everyone, IntExchange.column(table, width, 1));
        return original.newInter(all.part(original.local()), all.part(original.remote()), both);
    }
}

package io.rondo.file;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.SendMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Two-phase access among ranks anywhere. In each round they tell the aggregators their pieces, and then send or get the bytes.
 * A rank needs three windows of memory, however many ranks there are and however much they move.
 */
final class TwoPhaseByMessages extends TwoPhaseAccess {
    private static final int TAG = 0;

    /** In place of a rank's next offset. */
    private static final long FAILED = -1;

    private final Memory outbox = new Memory();
    private final Memory inbox = new Memory();
    private @Nullable FileWindow window;

    /** By rank, its pieces of our window. */
    private final Pieces[] served;

    /** A rank that has failed goes on to the end of the round, where the others learn of it. */
    private @Nullable RondoException failure;

    TwoPhaseByMessages(FileOperation operation, FileGroup group, FileHints hints, Share share, long bytes) {
        super(operation, group, hints, share, bytes);
        served = new Pieces[group.size];
    }

    @Override
    void run(AccessSurvey survey) {
        attempt(this::allocate);
        for (long next = survey.lowestOffset; next != FINISHED && next != FAILED; ) {
            long offset = next;
            long[] after = new long[1];
            attempt(() -> after[0] = plan(offset));
            next = announce(failure == null ? after[0] : FAILED);
            if (next != FAILED && writing) {
                exchange();
                attempt(this::writeWindow);
            } else if (next != FAILED) {
                attempt(this::readWindow);
                exchange();
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void allocate() {
        outbox.wrap(operation.scratch(windowBytes));
        inbox.wrap(operation.scratch(windowBytes));
        window = new FileWindow(operation.scratch(FileWindow.roomFor(windowBytes)), windowBytes);
        window.clear();
    }

    /** Tells the aggregators our pieces, and all ranks where we go on. Returns where the first of them does. */
    private long announce(long nextOffset) {
        long[] outgoing = new long[2 * group.size];
        int[][] runs = new int[group.size][];
        for (int peer = 0; peer < group.size; peer++) {
            runs[peer] = own[peer].runs;
            outgoing[2 * peer] = nextOffset;
            outgoing[2 * peer + 1] = runs[peer].length;
        }
        long[] incoming = group.allToAll(operation, outgoing);
        long lowest = FINISHED;
        int[] lengths = new int[group.size];
        for (int peer = 0; peer < group.size; peer++) {
            lowest = Math.min(lowest, incoming[2 * peer]);
            lengths[peer] = (int) incoming[2 * peer + 1];
        }
        int[][] theirs = group.allToAll(operation, runs, lengths);
        Arrays.setAll(served, peer -> new Pieces(theirs[peer]));
        return lowest;
    }

    /**
     * In step s a rank sends to the one s above it and receives from the one s below. It waits only when a box is full,
     * and then for steps that the slowest rank has begun too, or soon will: so that never deadlocks.
     */
    private void exchange() {
        List<Operation> transfers = new ArrayList<>();
        List<Runnable> arrivals = new ArrayList<>();
        int sent = 0;
        int received = 0;
        for (int step = 1; step <= group.size; step++) {
            int to = (group.rank + step) % group.size;
            int from = (group.rank + group.size - step) % group.size;
            int sending = (writing ? own : served)[to].bytes;
            int receiving = (writing ? served : own)[from].bytes;
            if (sent + sending > windowBytes || received + receiving > windowBytes) {
                finish(transfers, arrivals);
                sent = 0;
                received = 0;
            }
            if (to == group.rank && sending > 0) {
                Memory room = outbox.slice(sent, sending);
                deliver(from, fetch(to, writing ? room : placeOf(from, room)));
            }
            if (from != group.rank && receiving > 0) {
                Memory room = inbox.slice(received, receiving);
                Payload into = Payload.of(writing ? room : placeOf(from, room));
                transfers.add(operation.callLocked(() -> operation.p2p.receive(group.context, from, TAG, into)));
                arrivals.add(() -> deliver(from, into.memory));
            }
            if (to != group.rank && sending > 0) {
                Payload out = Payload.of(fetch(to, outbox.slice(sent, sending)));
                transfers.add(
                        operation.callLocked(() -> operation.p2p.send(group.context, to, TAG, out, SendMode.STANDARD)));
            }
            sent += sending;
            received += receiving;
        }
        finish(transfers, arrivals);
    }

    private void finish(List<Operation> transfers, List<Runnable> arrivals) {
        operation.awaitAll(transfers);
        arrivals.forEach(Runnable::run);
        transfers.clear();
        arrivals.clear();
    }

    /** Where our bytes of a peer's window are sent from or received: the program's own buffer if that will do. */
    private Memory placeOf(int peer, Memory room) {
        return data.isPlain() ? data.slice(ownFrom[peer], room.size()) : room;
    }

    /** The bytes for a peer, in the given room if they need any. */
    private Memory fetch(int peer, Memory room) {
        if (!writing) {
            served[peer].gather(window().bytes, room);
            return room;
        } else if (!data.isPlain()) {
            attempt(() -> data.load(operation, ownFrom[peer], room));
        }
        return placeOf(peer, room);
    }

    private void deliver(int peer, Memory bytes) {
        if (writing) {
            served[peer].scatter(bytes, window());
        } else if (!data.isPlain()) {
            attempt(() -> data.store(operation, ownFrom[peer], bytes));
        }
    }

    private void writeWindow() {
        window().writeTo(file, windowOffset);
    }

    private void readWindow() {
        int low = Integer.MAX_VALUE;
        int high = 0;
        for (Pieces pieces : served) {
            low = Math.min(low, pieces.low);
            high = Math.max(high, pieces.high);
        }
        window().readFrom(file, windowOffset, windowOffset + low, windowOffset + high);
    }

    private FileWindow window() {
        return Objects.requireNonNull(window);
    }

    private void attempt(Runnable action) {
        try {
            if (failure == null) {
                action.run();
            }
        } catch (RuntimeException | Error e) {
            failure = RondoException.of(e);
        }
    }
}

package io.rondo.file;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.SendMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A collective read or write that turns small interleaved blocks into large requests (two-phase I/O: del Rosario, Bordawekar
 * and Choudhary; Thakur and Choudhary). All views must ascend.
 *
 * <p>The file is cut into aligned windows, which are dealt out in turn to some ranks, the <em>aggregators</em>. In a round
 * each aggregator holds one window. Ranks tell it their {@link Pieces} of that, and then send or get the bytes. It reads
 * the window in one request, or writes each stretch that was filled, and never the gaps. The next round begins at the lowest
 * offset that any rank has left, so a sparse access takes no empty rounds.
 *
 * <p>A rank needs three windows of memory, however many ranks there are and however much they move.
 */
final class TwoPhaseAccess {
    private static final int TAG = 0;

    // In place of a rank's next offset.
    private static final long FINISHED = Long.MAX_VALUE;
    private static final long FAILED = -1;

    private final FileOperation operation;
    private final FileGroup group;
    private final PosixFile file;
    private final View view;
    private final FileBuffer data;
    private final boolean writing;
    private final int windowBytes;
    private final int aggregators;

    private final Memory window = new Memory();
    private final Memory outbox = new Memory();
    private final Memory inbox = new Memory();
    private final BitSet filled = new BitSet();

    // The round, by peer: our pieces of its window, where in our buffer they begin, and its pieces of our window.
    private final Pieces[] own;
    private final long[] ownFrom;
    private final Pieces[] served;
    private long windowOffset;

    /** A rank that has failed goes on to the end of the round, where the others learn of it. */
    private @Nullable RondoException failure;

    TwoPhaseAccess(
            FileOperation operation,
            FileGroup group,
            PosixFile file,
            View view,
            FileHints hints,
            FileBuffer data,
            boolean writing) {
        this.operation = operation;
        this.group = group;
        this.file = file;
        this.view = view;
        this.data = data;
        this.writing = writing;
        windowBytes = hints.windowBytes();
        aggregators = hints.aggregators();
        own = new Pieces[group.size];
        ownFrom = new long[group.size];
        served = new Pieces[group.size];
    }

    /**
     * Moves the bytes of the view between two positions. It throws only this rank's own failure.
     *
     * @param lowestOffset the first that any rank accesses
     */
    void run(long start, long end, long lowestOffset) {
        attempt(() -> List.of(window, outbox, inbox).forEach(room -> room.wrap(operation.scratch(windowBytes))));
        long position = start;
        for (long next = lowestOffset; next != FINISHED && next != FAILED; ) {
            position = plan(next / windowBytes, start, position, end);
            next = announce(failure != null ? FAILED : position < end ? view.offsetOf(position) : FINISHED);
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

    /** Finds our pieces of the round's windows, and returns the position after them. */
    private long plan(long firstWindow, long start, long from, long end) {
        Arrays.fill(own, Pieces.NONE);
        long position = from;
        for (long number = firstWindow; number < firstWindow + aggregators; number++) {
            int aggregator = (int) (number % aggregators * group.size / aggregators);
            long offset = number * windowBytes;
            if (aggregator == group.rank) {
                windowOffset = offset;
            }
            long after = view.positionAt(offset + windowBytes, position, Math.min(end, position + windowBytes));
            own[aggregator] = new Pieces(view, position, after - position, offset);
            ownFrom[aggregator] = position - start;
            position = after;
        }
        return position;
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
            served[peer].gather(window, room);
            return room;
        } else if (!data.isPlain()) {
            attempt(() -> data.load(operation, ownFrom[peer], room));
        }
        return placeOf(peer, room);
    }

    private void deliver(int peer, Memory bytes) {
        if (writing) {
            served[peer].scatter(bytes, window, filled);
        } else if (!data.isPlain()) {
            attempt(() -> data.store(operation, ownFrom[peer], bytes));
        }
    }

    private void writeWindow() {
        Memory stretch = new Memory();
        for (int from = filled.nextSetBit(0), to; from >= 0; from = filled.nextSetBit(to)) {
            to = filled.nextClearBit(from);
            file.write(windowOffset + from, stretch.wrap(window, from, to - from));
        }
        filled.clear();
    }

    private void readWindow() {
        int low = Integer.MAX_VALUE;
        int high = 0;
        for (Pieces pieces : served) {
            low = Math.min(low, pieces.low);
            high = Math.max(high, pieces.high);
        }
        if (low < high && file.read(windowOffset + low, window.slice(low, high - low)) < high - low) {
            throw ErrorClass.IO.error(
                    "it ends before byte %d, but was longer when the read began", windowOffset + high);
        }
    }

    private void attempt(Runnable action) {
        try {
            if (failure == null) {
                action.run();
            }
        } catch (RondoException e) {
            failure = e;
        }
    }
}

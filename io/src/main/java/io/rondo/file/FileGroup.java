package io.rondo.file;

import io.rondo.collective.Agreement;
import io.rondo.collective.Agreement.Table;
import io.rondo.collective.ArrayCollectives;
import io.rondo.collective.CommCollectives;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.protocol.CloseWait;
import io.rondo.protocol.Context;
import io.rondo.transport.ProcessTable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ranks that have opened a file together, on a communicator of the file's own.
 *
 * <p>Every collective call begins and ends with an {@link Agreement} on a few numbers and the kind of call. It has one size for
 * all calls, so ranks that fail, or make different calls, all learn that in the same step, and none is left waiting.
 */
final class FileGroup {
    /** The column of an agreement that follows those of the call's values. */
    private static final int KIND = 6;

    private static final int VALUES = KIND + 1;

    final Context context;
    final int rank;
    final int size;
    final int nodes;

    /** All ranks, in the order in which they become aggregators: the first of each node, then the second, and so on. */
    final int[] aggregatorRanks;

    private final CommCollectives collectives;

    /** A rank that has closed the file while this one made another call, so that no agreement can follow; or negative. */
    private int closedBy = -1;

    /** What the last agreement to fail has thrown. */
    private @Nullable RondoException agreedFailure;

    /** The calls that all ranks must make alike. */
    enum Kind {
        /** Any call that has failed on this rank, whose values are then all 0. */
        FAILED("a call that failed"),
        OPEN("the constructor"),
        CLOSE("close"),
        SET_VIEW("setView"),
        SET_INFO("setInfo"),
        SET_SIZE("setSize"),
        PREALLOCATE("preallocate"),
        SET_ATOMICITY("setAtomicity"),
        SYNC("sync"),
        SEEK_SHARED("seekShared"),
        READ("a collective read"),
        WRITE("a collective write"),
        READ_ORDERED("readOrdered"),
        WRITE_ORDERED("writeOrdered");

        private final String label;

        Kind(String label) {
            this.label = label;
        }
    }

    FileGroup(Context context, CommCollectives collectives, ProcessTable processes) {
        this.context = context;
        this.collectives = collectives;
        rank = context.rank;
        size = context.size();
        Map<Integer, Integer> ranksOnNode = new HashMap<>();
        long[] order = new long[size];
        for (int each = 0; each < size; each++) {
            int node = processes.nodeOf(context.peer(each));
            int earlier = ranksOnNode.getOrDefault(node, 0);
            ranksOnNode.put(node, earlier + 1);
            order[each] = (long) earlier << Integer.SIZE | each;
        }
        nodes = ranksOnNode.size();
        Arrays.sort(order);
        aggregatorRanks = new int[size];
        for (int i = 0; i < size; i++) {
            aggregatorRanks[i] = (int) order[i];
        }
    }

    /** Has each rank work out a few values, and returns those of all ranks. If one rank's work throws, all ranks throw. */
    Table agree(FileOperation operation, Kind kind, Supplier<long[]> work) {
        if (closedBy >= 0) {
            throw ErrorClass.NOT_SAME.error("rank %d has closed it", closedBy);
        }
        Supplier<long[]> row = () -> {
            long[] values = Arrays.copyOf(work.get(), VALUES);
            values[KIND] = kind.ordinal();
            return values;
        };
        try {
            Table table = agreement(operation).on(row, kind == Kind.CLOSE ? all -> {} : this::requireNoneClosing);
            requireSameCall(table);
            return table;
        } catch (RondoException e) {
            agreedFailure = e;
            throw e;
        }
    }

    /**
     * Runs steps that may {@link #agree} themselves, and returns this rank's result if all have succeeded. A rank that fails
     * between two agreements tells the others in their next, so none may follow one that has failed.
     */
    @SuppressWarnings("ReferenceEquality")
    long agreeAfter(FileOperation operation, Kind kind, LongSupplier steps) {
        long result;
        try {
            result = steps.getAsLong();
        } catch (RuntimeException | Error e) {
            if (e != agreedFailure) {
                agree(operation, kind, () -> {
                    throw e;
                });
            }
            throw e;
        }
        agree(operation, kind, () -> Agreement.NOTHING);
        return result;
    }

    /**
     * The first agreement of close, which a rank may leave early. Returns whether all ranks are there for another.
     *
     * @param whenMet runs with the lock held, once no rank uses the file
     */
    boolean meetToClose(FileOperation operation, CloseWait wait, Runnable whenMet) {
        if (closedBy >= 0) {
            operation.runLocked(whenMet);
            return false;
        }
        long[] row = new long[VALUES + 1];
        long[] rows = new long[row.length * size];
        row[KIND] = Kind.CLOSE.ordinal();
        operation.await(() -> {
            row[0] = wait.dismissedAny() ? 1 : 0;
            return wait.begin(ArrayCollectives.allGather(collectives, row, rows), whenMet);
        });
        if (wait.leftFor() >= 0) {
            return false;
        }
        Table table = new Table(rows, size);
        requireSameCall(table);
        return table.sum(0, size) == 0;
    }

    /** An agreement on nothing but that each rank's action has succeeded. */
    void agreeOnSuccess(FileOperation operation, Kind kind, Runnable action) {
        agree(operation, kind, () -> {
            action.run();
            return Agreement.NOTHING;
        });
    }

    /** Has rank 0 alone work out a value, for all. */
    long fromRoot(FileOperation operation, Kind kind, LongSupplier work) {
        return agree(operation, kind, () -> rank == 0 ? new long[] {work.getAsLong()} : Agreement.NOTHING)
                .get(0, 0);
    }

    /** The same for an action that has no result. */
    void onRoot(FileOperation operation, Kind kind, Runnable action) {
        agreeOnSuccess(operation, kind, rank == 0 ? action : () -> {});
    }

    Agreement agreement(FileOperation operation) {
        return new Agreement(collectives, rank, VALUES, operation::await, !operation.inBackground);
    }

    /** Gives each rank its equal part of an array, and returns the parts from all ranks. */
    long[] allToAll(FileOperation operation, long[] outgoing) {
        long[] incoming = new long[outgoing.length];
        operation.await(() -> ArrayCollectives.allToAll(collectives, outgoing, incoming));
        return incoming;
    }

    /** Gives each rank its array, and returns those from all ranks, whose lengths are known. */
    int[][] allToAll(FileOperation operation, int[][] outgoing, int[] lengths) {
        int[] sentLengths = new int[size];
        Arrays.setAll(sentLengths, peer -> outgoing[peer].length);
        int[] sentAt = ArrayCollectives.starts(sentLengths);
        int[] receivedAt = ArrayCollectives.starts(lengths);
        int[] sent = new int[sentAt[size]];
        int[] received = new int[receivedAt[size]];
        for (int peer = 0; peer < size; peer++) {
            System.arraycopy(outgoing[peer], 0, sent, sentAt[peer], sentLengths[peer]);
        }
        operation.await(() -> ArrayCollectives.allToAll(collectives, sent, sentLengths, received, lengths));
        int[][] incoming = new int[size][];
        Arrays.setAll(incoming, peer -> Arrays.copyOfRange(received, receivedAt[peer], receivedAt[peer + 1]));
        return incoming;
    }

    /** A rank in {@link #meetToClose} would not stay to hear why another has failed. */
    private void requireNoneClosing(Table table) {
        for (int other = 0; other < size; other++) {
            if (table.get(other, KIND) == Kind.CLOSE.ordinal()) {
                closedBy = other;
                requireSameCall(table);
            }
        }
    }

    private static void requireSameCall(Table table) {
        int odd = table.firstToDiffer(KIND);
        if (odd > 0) {
            throw ErrorClass.NOT_SAME.error(
                    "rank 0 called %s on the file, but rank %d called %s",
                    Kind.values()[(int) table.get(0, KIND)].label,
                    odd,
                    Kind.values()[(int) table.get(odd, KIND)].label);
        }
    }
}

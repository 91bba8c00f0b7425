package io.rondo.file;

import io.rondo.collective.ArrayCollectives;
import io.rondo.collective.CommCollectives;
import io.rondo.collective.ImmediateCollective;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.protocol.CloseWait;
import io.rondo.protocol.Context;
import io.rondo.protocol.ImmediatePath;
import io.rondo.transport.ProcessTable;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ranks that have opened a file together, on a communicator of the file's own.
 *
 * <p>Every collective call begins and ends with an <em>agreement</em>: an allgather of a few numbers, with the kind of call
 * and how the rank has fared. It has one size for all calls, so ranks that fail, or make different calls, all learn that in
 * the same step, and none is left waiting.
 */
final class FileGroup {
    static final long[] NOTHING = {};

    private static final int MESSAGE_BYTES = 1024;

    // A rank's row in an agreement. The failure is 0, or one more than the ordinal of its class.
    private static final int VALUES = 6;
    private static final int KIND = VALUES;
    private static final int FAILURE = VALUES + 1;
    private static final int ROW = VALUES + 2;

    final Context context;
    final int rank;
    final int size;
    final int nodes;

    /** All ranks, in the order in which they become aggregators: the first of each node, then the second, and so on. */
    final int[] aggregatorRanks;

    private final CommCollectives collectives;

    /** A rank that has closed the file while this one made another call, so that no agreement can follow; or negative. */
    private int closedBy = -1;

    /** The calls that all ranks must make alike. */
    enum Kind {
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
        WRITE_ORDERED("writeOrdered"),
        SHARE("a collective read or write"),
        /** Any call whose arguments this rank has refused. */
        REFUSED("a call that failed");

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
        RondoException failure = null;
        long[] row = new long[ROW];
        try {
            row = Arrays.copyOf(work.get(), ROW);
        } catch (RuntimeException | Error e) {
            failure = FileOperation.failureOf(e);
            row[FAILURE] = failure.errorClass.ordinal() + 1L;
        }
        row[KIND] = kind.ordinal();
        Table table = new Table(allGather(operation, row));
        for (int other = 0; other < size && kind != Kind.CLOSE; other++) {
            if (table.get(other, KIND) == Kind.CLOSE.ordinal()) {
                closedBy = other;
                requireSameCall(table);
            }
        }
        for (int other = 0; other < size; other++) {
            if (table.get(other, FAILURE) != 0) {
                ErrorClass errorClass = ErrorClass.values()[(int) table.get(other, FAILURE) - 1];
                String message = messageOf(operation, other, failure);
                throw failure != null ? failure : errorClass.error("on rank %d: %s", other, message);
            }
        }
        requireSameCall(table);
        return table;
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
        long[] row = new long[ROW];
        long[] rows = new long[ROW * size];
        row[KIND] = Kind.CLOSE.ordinal();
        operation.await(() -> {
            row[0] = wait.dismissedAny() ? 1 : 0;
            return wait.begin(ArrayCollectives.allGather(collectives, row, rows), whenMet);
        });
        if (wait.leftFor() >= 0) {
            return false;
        }
        Table table = new Table(rows);
        requireSameCall(table);
        return table.sum(0, size) == 0;
    }

    /** An agreement on nothing but that each rank's action has succeeded. */
    void agreeOnSuccess(FileOperation operation, Kind kind, Runnable action) {
        agree(operation, kind, () -> {
            action.run();
            return NOTHING;
        });
    }

    /** Has rank 0 alone work out a value, for all. */
    long fromRoot(FileOperation operation, Kind kind, LongSupplier work) {
        return agree(operation, kind, () -> rank == 0 ? new long[] {work.getAsLong()} : NOTHING)
                .get(0, 0);
    }

    /** The same for an action that has no result. */
    void onRoot(FileOperation operation, Kind kind, Runnable action) {
        agreeOnSuccess(operation, kind, rank == 0 ? action : () -> {});
    }

    /** Shared memory of rank 0, mapped by all ranks or by none. They must be on its node. */
    SharedSegment share(FileOperation operation, long bytes) {
        SharedSegment[] segment = new SharedSegment[1];
        try {
            Table root = agree(operation, Kind.SHARE, () -> {
                if (rank != 0) {
                    return NOTHING;
                }
                segment[0] = SharedSegment.create(bytes);
                return rowOf(segment[0].handle, 0);
            });
            agreeOnSuccess(
                    operation,
                    Kind.SHARE,
                    () -> segment[0] = rank == 0 ? segment[0] : SharedSegment.open(root.handle(), bytes));
            return segment[0];
        } catch (RondoException e) {
            if (segment[0] != null) {
                segment[0].close();
            }
            throw e;
        }
    }

    /** Values of an agreement: one that is the caller's, and then those for {@link Table#handle}. */
    static long[] rowOf(FileHandle handle, long other) {
        return new long[] {other, handle.pid(), handle.fd(), handle.inode()};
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

    /** A thread of the program's may wait in native code, which spares the compiler the progress engine. */
    private long[] allGather(FileOperation operation, long[] row) {
        CollectiveKind kind = CollectiveKind.ALLGATHER;
        long[] rows = new long[ROW * size];
        ImmediateCollective path = operation.inBackground ? null : collectives.immediate(kind);
        long signature = kind.signature(-1, -1, -1, ValueOrder.UNKNOWN);
        long rowBytes = ROW * Long.BYTES;
        if (path == null
                || !path.run(
                        signature, row, ImmediatePath.LONGS | rowBytes, rows, ImmediatePath.LONGS | rowBytes * size)) {
            operation.await(() -> ArrayCollectives.allGather(collectives, row, rows));
        }
        return rows;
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

    private String messageOf(FileOperation operation, int failed, @Nullable RondoException own) {
        String text = own == null ? "" : String.valueOf(own.getMessage());
        byte[] message = Arrays.copyOf(text.getBytes(StandardCharsets.UTF_8), MESSAGE_BYTES);
        operation.await(() -> ArrayCollectives.bcast(collectives, failed, message));
        return new String(message, StandardCharsets.UTF_8).trim();
    }

    /** The values of all ranks in an agreement. Those that a rank did not give are 0. */
    static final class Table {
        private final long[] rows;

        private Table(long[] rows) {
            this.rows = rows;
        }

        long get(int rank, int column) {
            return rows[rank * ROW + column];
        }

        /** What rank 0 has put in its row by {@link FileGroup#rowOf}. */
        FileHandle handle() {
            return new FileHandle((int) get(0, 1), (int) get(0, 2), get(0, 3));
        }

        long min(int column) {
            long least = Long.MAX_VALUE;
            for (int rank = 0; rank < rows.length / ROW; rank++) {
                least = Math.min(least, get(rank, column));
            }
            return least;
        }

        /** The sum over the first so many ranks. */
        long sum(int column, int ranks) {
            long sum = 0;
            for (int rank = 0; rank < ranks; rank++) {
                sum += get(rank, column);
            }
            return sum;
        }

        /** The first rank whose value differs from that of rank 0; 0 if there is none. */
        int firstToDiffer(int column) {
            for (int rank = 1; rank < rows.length / ROW; rank++) {
                if (get(rank, column) != get(0, column)) {
                    return rank;
                }
            }
            return 0;
        }

        /** Throws, on every rank alike, unless all gave the same argument. */
        void requireSame(int column, String argument) {
            int odd = firstToDiffer(column);
            if (odd > 0) {
                throw ErrorClass.NOT_SAME.error("ranks 0 and %d differ in %s", odd, argument);
            }
        }
    }
}

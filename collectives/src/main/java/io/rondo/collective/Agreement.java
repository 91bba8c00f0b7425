package io.rondo.collective;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.progress.Operation;
import io.rondo.protocol.ImmediatePath;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes one rank's failure that of all ranks of an intracommunicator, so that none is left waiting. Each does some work, and an
 * allgather spreads a row from each: a few values, and a last word that is 0 unless the work has thrown. The first rank that
 * has failed then broadcasts its reason.
 */
public final class Agreement {
    public static final long[] NOTHING = {};

    private final CommCollectives comm;
    private final int shownRank;
    private final int values;
    private final Consumer<Supplier<Operation>> waiter;
    private final boolean immediate;

    /**
     * Describes the agreements of one call.
     *
     * @param shownRank what the other ranks' messages call this one
     * @param values how many a row has room for, which must be the same on all ranks
     * @param waiter starts an operation with the rank's lock held, waits for it, and throws its failure
     * @param immediate whether to try the immediate path, which is for a thread of the program's that does not hold the lock
     */
    public Agreement(
            CommCollectives comm, int shownRank, int values, Consumer<Supplier<Operation>> waiter, boolean immediate) {
        this.comm = comm;
        this.shownRank = shownRank;
        this.values = values;
        this.waiter = waiter;
        this.immediate = immediate;
    }

    /** Has each rank work out its values, and returns those of all. If one rank's work throws, all ranks throw. */
    public Table on(Supplier<long[]> work) {
        return on(work, table -> {});
    }

    /** The same with a check that comes before any failure. If it throws, no rank's reason is broadcast. */
    public Table on(Supplier<long[]> work, Consumer<Table> check) {
        RondoException own = null;
        byte[] reason = {};
        long[] row = new long[values + 1];
        try {
            row = Arrays.copyOf(work.get(), values + 1);
        } catch (RuntimeException | Error e) {
            own = RondoException.of(e);
            reason = ("on rank " + shownRank + ": " + own.getMessage()).getBytes(UTF_8);
            row[values] = (long) reason.length << Integer.SIZE | own.errorClass.ordinal();
        }
        Table table = allGather(row);
        check.accept(table);
        for (int rank = 0; rank < table.ranks; rank++) {
            long failure = table.get(rank, values);
            if (failure != 0) {
                String text = bcast(rank, Arrays.copyOf(reason, (int) (failure >> Integer.SIZE)));
                throw own != null ? own : new RondoException(ErrorClass.values()[(int) failure], text);
            }
        }
        return table;
    }

    /**
     * Has ranks of one node map the same new memory, which all of them get or no rank does. It needs three values in a row.
     *
     * @param creator the rank on this node that makes it; negative if this rank wants none, and gets null
     * @param what the memory, for the message of a failure
     */
    public @Nullable SharedSegment share(int creator, long bytes, String what) {
        boolean creates = creator == comm.state.local.rank;
        SharedSegment[] own = new SharedSegment[1];
        try {
            Table handles = on(() -> {
                if (!creates) {
                    return NOTHING;
                }
                own[0] = segment(null, bytes, what);
                return new long[] {own[0].handle.pid(), own[0].handle.fd(), own[0].handle.inode()};
            });
            on(() -> {
                if (!creates && creator >= 0) {
                    FileHandle handle = new FileHandle(
                            (int) handles.get(creator, 0), (int) handles.get(creator, 1), handles.get(creator, 2));
                    own[0] = segment(handle, bytes, what);
                }
                return NOTHING;
            });
        } catch (RuntimeException e) {
            if (own[0] != null) {
                own[0].close();
            }
            throw e;
        }
        if (creates) {
            own[0].closeFile();
        }
        return own[0];
    }

    private static SharedSegment segment(@Nullable FileHandle handle, long bytes, String what) {
        try {
            return handle == null ? SharedSegment.create(bytes) : SharedSegment.open(handle, bytes);
        } catch (RondoException e) {
            throw ErrorClass.NO_MEM.error("cannot get %s: %s", what, e.getMessage());
        }
    }

    /** A wait in native code spares the compiler the progress engine. */
    private Table allGather(long[] row) {
        int ranks = comm.state.local.size();
        long[] rows = new long[row.length * ranks];
        ImmediateCollective path = immediate ? comm.immediate(CollectiveKind.ALLGATHER) : null;
        long signature = CollectiveKind.ALLGATHER.signature(-1, -1, -1, ValueOrder.UNKNOWN);
        long bytes = (long) row.length * Long.BYTES;
        if (path == null
                || !path.run(signature, row, ImmediatePath.LONGS | bytes, rows, ImmediatePath.LONGS | bytes * ranks)) {
            waiter.accept(() -> ArrayCollectives.allGather(comm, row, rows));
        }
        return new Table(rows, ranks);
    }

    private String bcast(int root, byte[] text) {
        waiter.accept(() -> ArrayCollectives.bcast(comm, root, text));
        return new String(text, UTF_8);
    }

    /** The values of all ranks. Those that a rank did not give are 0. */
    public static final class Table {
        private final long[] rows;
        private final int ranks;
        private final int width;

        public Table(long[] rows, int ranks) {
            this.rows = rows;
            this.ranks = ranks;
            width = rows.length / ranks;
        }

        public long get(int rank, int column) {
            return rows[rank * width + column];
        }

        public long min(int column) {
            long least = Long.MAX_VALUE;
            for (int rank = 0; rank < ranks; rank++) {
                least = Math.min(least, get(rank, column));
            }
            return least;
        }

        /** The sum over the first so many ranks. */
        public long sum(int column, int first) {
            long sum = 0;
            for (int rank = 0; rank < first; rank++) {
                sum += get(rank, column);
            }
            return sum;
        }

        /** The first rank whose value differs from that of rank 0; 0 if there is none. */
        public int firstToDiffer(int column) {
            for (int rank = 1; rank < ranks; rank++) {
                if (get(rank, column) != get(0, column)) {
                    return rank;
                }
            }
            return 0;
        }

        /** Throws, on every rank alike, unless all gave the same argument. */
        public void requireSame(int column, String argument) {
            int odd = firstToDiffer(column);
            if (odd > 0) {
                throw ErrorClass.NOT_SAME.error("ranks 0 and %d differ in %s", odd, argument);
            }
        }
    }
}

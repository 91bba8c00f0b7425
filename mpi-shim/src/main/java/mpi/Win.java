package mpi;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.rma.Action;
import io.rondo.rma.Epochs;
import io.rondo.rma.Exposure.Flavor;
import io.rondo.rma.Window;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A window: memory that each rank of a communicator opens to the others, who read, write and update it without its help.
 *
 * <pre>{@code
 * LongBuffer counter = MPI.newLongBuffer(1);
 * long[] ticket = new long[1];
 * try (Win win = new Win(counter, 1, 1, MPI.INFO_NULL, MPI.COMM_WORLD)) {
 *     win.lock(MPI.LOCK_SHARED, 0, 0);
 *     win.fetchAndOp(new long[] {1}, ticket, MPI.LONG, 0, 0, MPI.SUM);
 *     win.unlock(0);
 * }
 * }</pre>
 *
 * <p>Accesses happen in an <em>epoch</em>: between two {@link #fence}s, between {@link #start} and {@link #complete}, or under a
 * {@link #lock}. An access may use its buffers, and need not have taken effect, until its epoch ends or a {@link #flush}.
 * One that lies outside an epoch fails with {@link MPI#ERR_RMA_SYNC}, and one outside the window with {@link
 * MPI#ERR_RMA_RANGE}. Accumulates, fetching ones and {@link #compareAndSwap} included, are atomic for each element, and those of
 * one origin happen in their order.
 *
 * <p>A displacement counts the target's displacement units. Origin and target datatypes must be built from the same
 * predefined one. The forms that take an {@code Object} are Rondo's addition: they accept every kind of buffer that messages
 * do, and 64-bit sizes and displacements. Errors are fatal until {@link #setErrhandler} says otherwise.
 */
@SuppressWarnings("ReferenceEquality") // The immediate path takes only calls that name one datatype on both sides.
public final class Win implements Freeable, AutoCloseable {
    /** Open MPI's number for the null window. */
    public static final int WIN_NULL = 0;

    /** For {@link #Win(int, int, Info, Comm, Buffer, int)}: memory as from {@code MPI_Win_allocate}. */
    public static final int FLAVOR_PRIVATE = 0;

    /** For {@link #Win(int, int, Info, Comm, Buffer, int)}: memory as from {@code MPI_Win_allocate_shared}. */
    public static final int FLAVOR_SHARED = 1;

    private static final int FENCE_MODES = MPI.MODE_NOSTORE | MPI.MODE_NOPUT | MPI.MODE_NOPRECEDE | MPI.MODE_NOSUCCEED;
    private static final int POST_MODES = MPI.MODE_NOCHECK | MPI.MODE_NOSTORE | MPI.MODE_NOPUT;

    private final WindowState state;
    private final Window window;
    private final Epochs epochs;

    /**
     * Opens the first {@code size} elements of a buffer to the ranks of a communicator, which all call this. The window keeps
     * the buffer alive.
     *
     * @param base may be null if the size is 0
     * @param dispUnit the elements that a displacement of 1 into this rank's window stands for
     */
    public Win(@Nullable Buffer base, int size, int dispUnit, Info info, Comm comm) throws MPIException {
        this((Object) base, size, dispUnit, info, comm);
    }

    /** The same for any kind of buffer. The elements of a {@code MemorySegment} or a JCuda pointer are bytes. */
    public Win(@Nullable Object base, long size, int dispUnit, Info info, Comm comm) throws MPIException {
        this(WindowState.create("new Win", Flavor.CREATE, base, size, dispUnit, info, comm));
    }

    /**
     * Opens a buffer as {@link #Win(Buffer, int, int, Info, Comm)} does, whichever the flavor. If the buffer is null or
     * smaller than the size, it only names the type of the elements: memory is then allocated, as in Open MPI, and {@link
     * #getBuffer} returns it.
     */
    public Win(int size, int dispUnit, Info info, Comm comm, @Nullable Buffer base, int flavor) throws MPIException {
        this(WindowState.create("new Win", flavorOf(flavor, base, size, comm), base, size, dispUnit, info, comm));
    }

    /** Makes a dynamic window, with the other ranks of a communicator. It has no memory until some is {@link #attach}ed. */
    public Win(Info info, Comm comm) throws MPIException {
        this(WindowState.create("new Win", Flavor.DYNAMIC, null, 0, 1, info, comm));
    }

    private Win(WindowState state) {
        this.state = state;
        window = state.window;
        epochs = window.epochs;
    }

    /**
     * Makes a window on new memory, which starts as zeros and which {@link #getBuffer} returns. On a node it is the fastest
     * kind. Collective; Rondo's addition.
     *
     * @param size in bytes, as is the unit
     */
    public static Win allocate(long size, int dispUnit, Info info, Comm comm) throws MPIException {
        return new Win(WindowState.create("Win.allocate", Flavor.ALLOCATE, null, size, dispUnit, info, comm));
    }

    /**
     * As {@link #allocate}, for ranks of one node, who can also load from and store to each other's memory through {@link
     * #sharedQuery}. Their parts lie back to back, in the order of the ranks.
     */
    public static Win allocateShared(long size, int dispUnit, Info info, Comm comm) throws MPIException {
        return new Win(WindowState.create("Win.allocateShared", Flavor.SHARED, null, size, dispUnit, info, comm));
    }

    /**
     * The memory that was allocated for this rank, as a direct buffer in native byte order. After {@link #free} the buffer
     * can still be touched, but its contents are gone.
     */
    public ByteBuffer getBuffer() throws MPIException {
        return state.call("getBuffer", session -> state.view(state.allocatedRank(), 0, window.memory.size()));
    }

    /** Part of that memory, for a window of 2 GiB or more. */
    public ByteBuffer getBuffer(long offset, int bytes) throws MPIException {
        return state.call("getBuffer", session -> state.view(state.allocatedRank(), offset, bytes));
    }

    /**
     * Any rank's memory in a window from {@link #allocateShared}, as {@link #getBuffer} gives this rank's.
     *
     * @param rank {@link MPI#PROC_NULL} stands for the lowest that has any
     */
    public ByteBuffer sharedQuery(int rank) throws MPIException {
        return state.call("sharedQuery", session -> {
            int owner = state.sharedRank(rank);
            return state.view(owner, 0, window.bytesAt(owner));
        });
    }

    /** So many bytes from an offset in a rank's memory on. They may run on into the memory of the ranks after it. */
    public ByteBuffer sharedQuery(int rank, long offset, int bytes) throws MPIException {
        return state.call("sharedQuery", session -> state.view(state.sharedRank(rank), offset, bytes));
    }

    /**
     * Adds the first {@code size} elements of a buffer to this rank's part of a dynamic window. They must not overlap what is
     * attached already. Other ranks reach them at the displacement that {@link #getAddress} tells.
     */
    public void attach(@Nullable Buffer base, int size) throws MPIException {
        attach((Object) base, size);
    }

    /** The same for any kind of buffer. */
    public void attach(@Nullable Object base, long size) throws MPIException {
        state.run("attach", session -> state.attach(session, base, size));
    }

    /** Takes an attached buffer out of the window. Its displacements are never given out again. */
    public void detach(@Nullable Buffer base) throws MPIException {
        detach((Object) base);
    }

    /** The same for any kind of buffer. */
    public void detach(@Nullable Object base) throws MPIException {
        state.run("detach", session -> state.detach(session, base));
    }

    /**
     * The displacement, in bytes, at which other ranks find an attached buffer or a slice of one. It stands for {@code
     * MPI_Get_address}. The first buffer that a rank attaches lies at 0. An access must stay within one buffer. Rondo's addition.
     */
    public long getAddress(Object buffer) throws MPIException {
        return state.call("getAddress", session -> state.displacementOf(session, buffer));
    }

    /** Writes a buffer into the window of a rank. */
    public void put(
            @Nullable Buffer origin,
            int originCount,
            Datatype originType,
            int rank,
            int displacement,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        put((Object) origin, originCount, originType, rank, displacement, targetCount, targetType);
    }

    /** The same for any kind of buffer. */
    public void put(
            @Nullable Object origin,
            int originCount,
            Datatype originType,
            int rank,
            long displacement,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        long plain = originType == targetType && originCount == targetCount
                ? Buffers.plain(origin, originCount, originType, Buffers.READ)
                : -1;
        if (!state.isLive() || !window.tryCopy(rank, displacement, origin, plain, true)) {
            new WindowCall(state, "put", rank, displacement, targetCount, targetType)
                    .from(origin, originCount, originType)
                    .start();
        }
    }

    /** Fills a buffer from the window of a rank. */
    public void get(
            @Nullable Buffer origin,
            int originCount,
            Datatype originType,
            int rank,
            int displacement,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        get((Object) origin, originCount, originType, rank, displacement, targetCount, targetType);
    }

    /** The same for any kind of buffer. */
    public void get(
            @Nullable Object origin,
            int originCount,
            Datatype originType,
            int rank,
            long displacement,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        long plain = originType == targetType && originCount == targetCount
                ? Buffers.plain(origin, originCount, originType, Buffers.WRITTEN)
                : -1;
        if (!state.isLive() || !window.tryCopy(rank, displacement, origin, plain, false)) {
            new WindowCall(state, "get", rank, displacement, targetCount, targetType)
                    .into(origin, originCount, originType)
                    .start();
        }
    }

    /** Combines a buffer into the window of a rank, by a predefined operation or {@link MPI#REPLACE}. */
    public void accumulate(
            @Nullable Buffer origin,
            int originCount,
            Datatype originType,
            int rank,
            int displacement,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        accumulate((Object) origin, originCount, originType, rank, displacement, targetCount, targetType, op);
    }

    /** The same for any kind of buffer. */
    public void accumulate(
            @Nullable Object origin,
            int originCount,
            Datatype originType,
            int rank,
            long displacement,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        if (originType != targetType
                || originCount != targetCount
                || op == MPI.NO_OP
                || !tryAccumulate(origin, null, targetCount, targetType, rank, displacement, op)) {
            new WindowCall(state, "accumulate", rank, displacement, targetCount, targetType)
                    .from(origin, originCount, originType)
                    .by(op)
                    .start();
        }
    }

    /** As {@code accumulate}, and fetches what was there before. With {@link MPI#NO_OP} it only fetches, and ignores the origin. */
    public void getAccumulate(
            @Nullable Buffer origin,
            int originCount,
            Datatype originType,
            @Nullable Buffer result,
            int resultCount,
            Datatype resultType,
            int rank,
            int displacement,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        getAccumulate(
                (Object) origin,
                originCount,
                originType,
                (Object) result,
                resultCount,
                resultType,
                rank,
                displacement,
                targetCount,
                targetType,
                op);
    }

    /** The same for any kind of buffer. */
    public void getAccumulate(
            @Nullable Object origin,
            int originCount,
            Datatype originType,
            @Nullable Object result,
            int resultCount,
            Datatype resultType,
            int rank,
            long displacement,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        boolean alike = resultType == targetType
                && resultCount == targetCount
                && (op == MPI.NO_OP || (originType == targetType && originCount == targetCount));
        if (!alike
                || result == null
                || !tryAccumulate(origin, result, targetCount, targetType, rank, displacement, op)) {
            new WindowCall(state, "getAccumulate", rank, displacement, targetCount, targetType)
                    .from(origin, originCount, originType)
                    .into(result, resultCount, resultType)
                    .by(op)
                    .start();
        }
    }

    /** A {@code getAccumulate} of one element. */
    public void fetchAndOp(
            @Nullable Buffer origin, @Nullable Buffer result, Datatype type, int rank, int displacement, Op op)
            throws MPIException {
        fetchAndOp((Object) origin, (Object) result, type, rank, displacement, op);
    }

    /** The same for any kind of buffer. */
    public void fetchAndOp(
            @Nullable Object origin, @Nullable Object result, Datatype type, int rank, long displacement, Op op)
            throws MPIException {
        if (result == null || !tryAccumulate(origin, result, 1, type, rank, displacement, op)) {
            new WindowCall(state, "fetchAndOp", rank, displacement, 1, type)
                    .from(origin, 1, type)
                    .into(result, 1, type)
                    .by(op)
                    .start();
        }
    }

    /** Fetches one element, and replaces it by the origin's if its bits equal those of {@code compare}. */
    public void compareAndSwap(
            @Nullable Buffer origin,
            @Nullable Buffer compare,
            @Nullable Buffer result,
            Datatype type,
            int rank,
            int displacement)
            throws MPIException {
        compareAndSwap((Object) origin, (Object) compare, (Object) result, type, rank, displacement);
    }

    /** The same for any kind of buffer. */
    public void compareAndSwap(
            @Nullable Object origin,
            @Nullable Object compare,
            @Nullable Object result,
            Datatype type,
            int rank,
            long displacement)
            throws MPIException {
        long from = Buffers.plain(origin, 1, type, Buffers.READ);
        long compared = Buffers.plain(compare, 1, type, Buffers.READ);
        long to = Buffers.plain(result, 1, type, Buffers.WRITTEN);
        if (to < 0
                || !state.isLive()
                || type.number < 0
                || !window.tryAccumulate(
                        rank,
                        displacement,
                        Action.COMPARE_AND_SWAP,
                        Action.BYTES,
                        origin,
                        from,
                        compare,
                        compared,
                        result,
                        to)) {
            new WindowCall(state, "compareAndSwap", rank, displacement, 1, type)
                    .from(origin, 1, type)
                    .ifEqual(compare)
                    .into(result, 1, type)
                    .start();
        }
    }

    /** A {@code put} whose request is done when the buffer may be reused. Only a flush completes it at the target. */
    public final Request rPut(
            @Nullable Buffer origin,
            int originCount,
            Datatype originType,
            int rank,
            int displacement,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        return rPut((Object) origin, originCount, originType, rank, displacement, targetCount, targetType);
    }

    /** The same for any kind of buffer. */
    public Request rPut(
            @Nullable Object origin,
            int originCount,
            Datatype originType,
            int rank,
            long displacement,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        return new WindowCall(state, "rPut", rank, displacement, targetCount, targetType)
                .from(origin, originCount, originType)
                .request();
    }

    /** A {@code get} whose request is done when the buffer holds the data. */
    public final Request rGet(
            @Nullable Buffer origin,
            int originCount,
            Datatype originType,
            int rank,
            int displacement,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        return rGet((Object) origin, originCount, originType, rank, displacement, targetCount, targetType);
    }

    /** The same for any kind of buffer. */
    public Request rGet(
            @Nullable Object origin,
            int originCount,
            Datatype originType,
            int rank,
            long displacement,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        return new WindowCall(state, "rGet", rank, displacement, targetCount, targetType)
                .into(origin, originCount, originType)
                .request();
    }

    /** An {@code accumulate} whose request is done when the buffer may be reused. */
    public Request rAccumulate(
            @Nullable Buffer origin,
            int originCount,
            Datatype originType,
            int rank,
            int displacement,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        return rAccumulate((Object) origin, originCount, originType, rank, displacement, targetCount, targetType, op);
    }

    /** The same for any kind of buffer. */
    public Request rAccumulate(
            @Nullable Object origin,
            int originCount,
            Datatype originType,
            int rank,
            long displacement,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        return new WindowCall(state, "rAccumulate", rank, displacement, targetCount, targetType)
                .from(origin, originCount, originType)
                .by(op)
                .request();
    }

    /** A {@code getAccumulate} whose request is done when the result has arrived. */
    public Request rGetAccumulate(
            @Nullable Buffer origin,
            int originCount,
            Datatype originType,
            @Nullable Buffer result,
            int resultCount,
            Datatype resultType,
            int rank,
            int displacement,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        return rGetAccumulate(
                (Object) origin,
                originCount,
                originType,
                (Object) result,
                resultCount,
                resultType,
                rank,
                displacement,
                targetCount,
                targetType,
                op);
    }

    /** The same for any kind of buffer. */
    public Request rGetAccumulate(
            @Nullable Object origin,
            int originCount,
            Datatype originType,
            @Nullable Object result,
            int resultCount,
            Datatype resultType,
            int rank,
            long displacement,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        return new WindowCall(state, "rGetAccumulate", rank, displacement, targetCount, targetType)
                .from(origin, originCount, originType)
                .into(result, resultCount, resultType)
                .by(op)
                .request();
    }

    /**
     * Completes all ranks' accesses since the last fence, and begins an epoch in which each may access all. Collective.
     *
     * @param assertion 0, or any of {@code MPI.MODE_NOSTORE}, {@code MODE_NOPUT}, {@code MODE_NOPRECEDE} and {@code
     *     MODE_NOSUCCEED}; with the last, no epoch begins
     */
    public void fence(int assertion) throws MPIException {
        boolean last = (assertion & MPI.MODE_NOSUCCEED) != 0;
        if ((assertion & ~FENCE_MODES) != 0 || !state.isLive() || !epochs.tryFence(last)) {
            state.synchronize("fence", assertion, FENCE_MODES, () -> epochs.fence(last, "fence"));
        } else if (!ImmediateCalls.barrier(state.communicator)) {
            state.run("fence", session -> window.barrier("fence"));
        }
    }

    /**
     * Opens this rank's window to the ranks of a group, until {@link #waitFor} or {@link #test}. It does not wait.
     *
     * @param assertion 0, or any of {@code MPI.MODE_NOCHECK}, {@code MODE_NOSTORE} and {@code MODE_NOPUT}
     */
    public void post(Group group, int assertion) throws MPIException {
        state.synchronize("post", assertion, POST_MODES, () -> epochs.post(state.ranksOf(group)));
    }

    /**
     * Begins an epoch on the ranks of a group. It does not wait, but the first access to each waits for that rank's {@link
     * #post}.
     *
     * @param assertion 0 or {@code MPI.MODE_NOCHECK}
     */
    public void start(Group group, int assertion) throws MPIException {
        state.synchronize("start", assertion, MPI.MODE_NOCHECK, () -> epochs.start(state.ranksOf(group)));
    }

    /** Ends the epoch of {@link #start}, and gives back the buffers of its accesses. */
    public void complete() throws MPIException {
        state.synchronize("complete", () -> epochs.complete("complete"));
    }

    /** Waits until all ranks of the last {@link #post} have called {@link #complete}, and their accesses have taken effect. */
    public void waitFor() throws MPIException {
        if (state.isLive()) {
            epochs.tryAwaitCompletes();
        }
        state.synchronize("waitFor", () -> epochs.awaitCompletes(true, "waitFor"));
    }

    /** Does what {@link #waitFor} does if that would not wait, and returns whether it did. */
    public boolean test() throws MPIException {
        return state.call("test", session -> epochs.awaitCompletes(false, "test"));
    }

    /**
     * Waits for the lock of a rank's window, and begins an epoch on it. Locks are granted in the order they were asked for,
     * whatever that rank is doing.
     *
     * @param lockType {@link MPI#LOCK_EXCLUSIVE} or {@link MPI#LOCK_SHARED}
     * @param assertion 0, or {@code MPI.MODE_NOCHECK} if no other rank holds or wants a conflicting lock
     */
    public void lock(int lockType, int rank, int assertion) throws MPIException {
        state.synchronize("lock", assertion, MPI.MODE_NOCHECK, () -> {
            if (lockType != MPI.LOCK_EXCLUSIVE && lockType != MPI.LOCK_SHARED) {
                throw ErrorClass.LOCKTYPE.error("the type %d is neither LOCK_EXCLUSIVE nor LOCK_SHARED", lockType);
            } else if (state.isTarget(rank)) {
                state.requireLocks();
                epochs.lock(rank, lockType == MPI.LOCK_EXCLUSIVE, assertion != 0, "lock");
            }
        });
    }

    /** Completes the accesses to a rank, and gives up its lock. */
    public void unlock(int rank) throws MPIException {
        state.synchronize("unlock", () -> {
            if (state.isTarget(rank)) {
                epochs.unlock(rank, "unlock");
            }
        });
    }

    /** Takes a shared {@link #lock} of every rank. It is not collective. */
    public void lockAll(int assertion) throws MPIException {
        state.synchronize("lockAll", assertion, MPI.MODE_NOCHECK, () -> {
            state.requireLocks();
            epochs.lockAll(assertion != 0, "lockAll");
        });
    }

    /** Completes all accesses, and ends the epoch of {@link #lockAll}. */
    public void unlockAll() throws MPIException {
        state.synchronize("unlockAll", () -> epochs.unlockAll("unlockAll"));
    }

    /** Completes the accesses to a rank that is locked, both here and there. */
    public void flush(int rank) throws MPIException {
        if (!state.isLive() || !epochs.tryFlush(rank)) {
            flush("flush", rank, true);
        }
    }

    /** {@link #flush} for all ranks that are locked. */
    public void flushAll() throws MPIException {
        if (!state.isLive() || !epochs.tryFlushAll()) {
            state.synchronize("flushAll", () -> epochs.flushAll(true, "flushAll"));
        }
    }

    /** Gives back the buffers of the accesses to a rank that is locked. They need not have taken effect there. */
    public void flushLocal(int rank) throws MPIException {
        if (!state.isLive() || !epochs.tryFlush(rank)) {
            flush("flushLocal", rank, false);
        }
    }

    /** {@link #flushLocal} for all ranks that are locked. */
    public void flushLocalAll() throws MPIException {
        if (!state.isLive() || !epochs.tryFlushAll()) {
            state.synchronize("flushLocalAll", () -> epochs.flushAll(false, "flushLocalAll"));
        }
    }

    /**
     * Orders this rank's own loads and stores of window memory with other ranks' accesses. A loop that watches a buffer must
     * call it in each round.
     */
    public void sync() throws MPIException {
        if (!state.isLive() || !window.trySync()) {
            state.synchronize("sync", () -> {});
        }
    }

    /** The ranks of the window. */
    public Group getGroup() throws MPIException {
        return state.call("getGroup", session -> new Group(state.communicator.local()));
    }

    /** Sets what happens when a call on this window fails. */
    public void setErrhandler(Errhandler handler) throws MPIException {
        Objects.requireNonNull(handler, "the error handler is null");
        state.run("setErrhandler", session -> state.errhandler = handler);
    }

    /** The window's error handler. */
    public Errhandler getErrhandler() throws MPIException {
        return state.call("getErrhandler", session -> state.errhandler);
    }

    /** Ends the job with this status if the window's errors are fatal, and otherwise does nothing. */
    public void callErrhandler(int errorCode) throws MPIException {
        getErrhandler().report(errorCode, "callErrhandler(" + errorCode + ") was called on " + state.label());
    }

    /** Names the window, for error messages too, with up to {@code MPI.MAX_OBJECT_NAME - 1} characters. */
    public void setName(String name) throws MPIException {
        state.run("setName", session -> {
            state.name = Attributes.fitName(name);
            session.p2p.contexts.setName(state.communicator.context.id(), state.title());
        });
    }

    /** The name from {@link #setName}; empty at first. */
    public String getName() throws MPIException {
        return state.call("getName", session -> state.name);
    }

    /** Adds hints, or replaces those with the same keys. Only {@code no_locks} has an effect: it makes a lock an error. */
    public void setInfo(Info info) throws MPIException {
        state.run("setInfo", session -> state.hints = Comm.merged(state.hints, info));
    }

    /** A copy of the hints that were given, followed by the standard's defaults for the others. */
    public Info getInfo() throws MPIException {
        Map<String, String> hints = new LinkedHashMap<>(state.call("getInfo", session -> state.hints));
        hints.putIfAbsent("no_locks", "false");
        hints.putIfAbsent("accumulate_ordering", "rar,raw,war,waw");
        hints.putIfAbsent("accumulate_ops", "same_op_no_op");
        hints.putIfAbsent("same_size", "false");
        hints.putIfAbsent("same_disp_unit", "false");
        return new Info(hints, false);
    }

    /** A new key for {@link #setAttr}. */
    public static int createKeyval() throws MPIException {
        return Library.call("Win.createKeyval", () -> Attributes.createKeyval(Win.class));
    }

    /** Gives a key back. Attributes that are stored under it can still be read and deleted. */
    public static void freeKeyval(int keyval) throws MPIException {
        Library.run("Win.freeKeyval", () -> Attributes.freeKeyval(Win.class, keyval));
    }

    /** Stores a snapshot of a serializable value. */
    public void setAttr(int keyval, @Nullable Object value) throws MPIException {
        state.run("setAttr", session -> state.attributes.set(keyval, value));
    }

    /**
     * A copy of the value stored under a key; null if there is none. {@link MPI#WIN_SIZE} and {@link MPI#WIN_DISP_UNIT} give
     * bytes as an {@code Integer}, or a size from 2 GiB as a {@code Long}. {@link MPI#WIN_BASE} gives the address as a {@code
     * Long}, which is 0 for an array.
     */
    public @Nullable Object getAttr(int keyval) throws MPIException {
        return state.<@Nullable Object>call("getAttr", session -> state.attribute(keyval));
    }

    /** Removes the value stored under a key, if there is one. */
    public void deleteAttr(int keyval) throws MPIException {
        state.run("deleteAttr", session -> state.attributes.delete(keyval));
    }

    /**
     * Frees the window. Collective: it returns when no rank accesses it any more, unless one of them is waiting for this rank
     * instead. This rank must have ended its epochs.
     */
    @Override
    public void free() throws MPIException {
        state.synchronize("free", () -> state.free("free"));
    }

    /** Frees the window unless that has been done. An exception may have left an epoch open, so it first gives that up. */
    @Override
    public void close() throws MPIException {
        if (!state.freed) {
            state.synchronize("close", () -> {
                epochs.abandon("close");
                state.free("close");
            });
        }
    }

    @Override
    public String toString() {
        return "Win[" + (state.name.isEmpty() ? "" : state.name + ", ") + (state.freed ? "null" : state.communicator)
                + "]";
    }

    private void flush(String call, int rank, boolean remote) {
        state.synchronize(call, () -> {
            if (state.isTarget(rank)) {
                epochs.flush(rank, remote, call);
            }
        });
    }

    /** The immediate path, for as many elements of one type on every side. The result is null if nothing is fetched. */
    private boolean tryAccumulate(
            @Nullable Object origin,
            @Nullable Object result,
            int count,
            Datatype type,
            int rank,
            long displacement,
            Op op) {
        if (!state.isLive()
                || op == null
                || type == null
                || (op.operator >= 0 && (type.number < 0 || (op.numberTypes >> type.number & 1) == 0))) {
            return false;
        }
        Object operand = op == MPI.NO_OP ? null : origin;
        long from = op == MPI.NO_OP ? 0 : Buffers.plain(origin, count, type, Buffers.REDUCED);
        long to = result == null ? 0 : Buffers.plain(result, count, type, Buffers.REDUCED | Buffers.WRITTEN);
        return window.tryAccumulate(rank, displacement, op.operator, type.number, operand, from, null, 0, result, to);
    }

    private static Flavor flavorOf(int flavor, @Nullable Buffer base, int size, Comm comm) {
        if (flavor != FLAVOR_PRIVATE && flavor != FLAVOR_SHARED) {
            throw comm.raise(
                    "new Win",
                    ErrorClass.ARG.error("the flavor %d is neither FLAVOR_PRIVATE nor FLAVOR_SHARED", flavor));
        }
        return base != null && size <= base.capacity() ? Flavor.CREATE : Flavor.ALLOCATE;
    }
}

package mpi;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.ImmediatePath;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An operation that has been started. Its buffers belong to it until a wait or a test completes it, which makes the
 * request null. Waiting for a null or inactive request returns the empty status at once.
 *
 * <p>When one of several operations fails, the all and some calls still complete the others, and then raise
 * {@link MPI#ERR_IN_STATUS}.
 */
public class Request implements Freeable, AutoCloseable {
    /** A receive that has no operation yet. */
    ImmediatePath.@Nullable Preposted preposted;

    private @Nullable Operation operation;
    private final Errhandler.Owner owner;
    private final String origin;
    private @Nullable Lease lease;

    /** Takes over an operation, if there is one, and the lease on its buffers. */
    Request(Errhandler.Owner owner, String origin, @Nullable Operation operation, @Nullable Lease lease) {
        this.owner = owner;
        this.origin = origin;
        this.operation = operation;
        this.lease = lease;
    }

    /** Whether the request has been freed or, unless it is persistent, completed. */
    public final boolean isNull() {
        return !isActive() && !canRestart();
    }

    /** Waits until the operation is done, and completes it. */
    public final void waitFor() throws MPIException {
        if (completeImmediately() < 0) {
            await("waitFor", true, false);
        }
    }

    /** {@link #waitFor}, returning the status. */
    public final Status waitStatus() throws MPIException {
        ImmediatePath.Preposted receive = preposted;
        long found = completeImmediately();
        if (found < 0) {
            return Objects.requireNonNull(await("waitStatus", true, false));
        }
        return receive == null ? new Status() : new Status(receive.source, found);
    }

    /** Completes the operation if it is done, and returns whether it was. */
    public final boolean test() throws MPIException {
        return await("test", false, false) != null;
    }

    /** Completes the operation if it is done, and returns its status; otherwise returns null. */
    public final @Nullable Status testStatus() throws MPIException {
        return await("testStatus", false, false);
    }

    /** The status if the operation is done, otherwise null. The request stays as it is. */
    public final @Nullable Status getStatus() throws MPIException {
        return await("getStatus", false, true);
    }

    /**
     * Asks to stop the operation. It must still be completed, which then does not depend on what other ranks' programs do,
     * and {@link Status#isCancelled} tells the outcome. A send that cannot be stopped any more is delivered.
     */
    public final void cancel() throws MPIException {
        underLock("cancel", session -> {
            if (isNull()) {
                throw ErrorClass.REQUEST.error("the request is null");
            }
            Objects.requireNonNullElse(operation(), Operation.DONE).cancel();
        });
    }

    /** Makes the request null. An operation that is under way still runs to its end, and uses its buffers until then. */
    @Override
    public void free() throws MPIException {
        if (!isNull()) {
            underLock("free", this::discard);
        }
    }

    /**
     * Makes the request null, and returns once its buffers are the program's again. A receive that no message has matched is
     * cancelled, a send goes on from a copy and is delivered, and a collective is waited for.
     */
    @Override
    public final void close() throws MPIException {
        if (isActive() && Library.session != null) {
            underLock("close", session -> {
                Objects.requireNonNullElse(operation(), Operation.DONE).giveBackBuffers();
                settle(session, true, "close");
            });
        }
        free();
    }

    /** Completes all the requests. */
    public static void waitAll(Request[] requests) throws MPIException {
        for (Request request : requests) {
            if (request == null || request.completeImmediately() < 0) {
                Completions.all("waitAll", requests, true, false);
                return;
            }
        }
    }

    /** {@link #waitAll}, returning a status for each request. */
    public static Status[] waitAllStatus(Request[] requests) throws MPIException {
        return Objects.requireNonNull(Completions.all("waitAllStatus", requests, true, true));
    }

    /** Completes all the requests if all are done, and returns whether they were. */
    public static boolean testAll(Request[] requests) throws MPIException {
        return Completions.all("testAll", requests, false, false) != null;
    }

    /** {@link #testAll}, returning a status for each request, or null unless all are done. */
    public static Status @Nullable [] testAllStatus(Request[] requests) throws MPIException {
        return Completions.all("testAllStatus", requests, false, true);
    }

    /** Completes one request and returns its index, or {@link MPI#UNDEFINED} if none is active. */
    public static int waitAny(Request[] requests) throws MPIException {
        return indexOf(Completions.any("waitAny", requests, true));
    }

    /** {@link #waitAny}, returning a status that carries the index. */
    public static Status waitAnyStatus(Request[] requests) throws MPIException {
        return Objects.requireNonNull(Completions.any("waitAnyStatus", requests, true));
    }

    /** Completes one request that is done and returns its index, or {@link MPI#UNDEFINED} if there is none. */
    public static int testAny(Request[] requests) throws MPIException {
        return indexOf(Completions.any("testAny", requests, false));
    }

    /** {@link #testAny}, returning a status that carries the index, or null if some are active and none is done. */
    public static @Nullable Status testAnyStatus(Request[] requests) throws MPIException {
        return Completions.any("testAnyStatus", requests, false);
    }

    /** Waits for one request, completes all that are done, and returns their indexes; null if none is active. */
    public static int @Nullable [] waitSome(Request[] requests) throws MPIException {
        return indexesOf(Completions.some("waitSome", requests, true));
    }

    /** {@link #waitSome}, returning statuses that carry the indexes. */
    public static Status @Nullable [] waitSomeStatus(Request[] requests) throws MPIException {
        return Completions.some("waitSomeStatus", requests, true);
    }

    /** Completes the requests that are done, perhaps none, and returns their indexes; null if none is active. */
    public static int @Nullable [] testSome(Request[] requests) throws MPIException {
        return indexesOf(Completions.some("testSome", requests, false));
    }

    /** {@link #testSome}, returning statuses that carry the indexes. */
    public static Status @Nullable [] testSomeStatus(Request[] requests) throws MPIException {
        return Completions.some("testSomeStatus", requests, false);
    }

    /** Such as {@code Request[iRecv, active]}. */
    @Override
    public String toString() {
        return getClass().getSimpleName() + "["
                + (isNull() ? "null" : origin + (isActive() ? ", active" : ", inactive")) + "]";
    }

    boolean canRestart() {
        return false;
    }

    /** Gives up all that the request holds. */
    void discard(Session session) {
        if (operation != null && lease != null) {
            session.buffers.endWhenDone(operation, lease);
            operation = null;
            lease = null;
        }
        deactivate();
    }

    /** Null unless the request is active. Needs the lock, whose taking has given a preposted receive its operation. */
    final @Nullable Operation operation() {
        ImmediatePath.Preposted receive = preposted; // Another thread may complete it without the lock.
        if (receive != null) {
            operation = receive.posted;
            preposted = null;
        }
        return operation;
    }

    final boolean isActive() {
        return operation != null || preposted != null;
    }

    final boolean isPending() {
        return operation != null && !operation.isDone();
    }

    final void activate(Operation started, @Nullable Lease onBuffers) {
        lease = onBuffers;
        operation = started;
    }

    /** Gives the operation up, and returns its failure if it has one. */
    final @Nullable RondoException deactivate() {
        operation();
        if (operation == null) {
            return null;
        }
        RondoException failure = Lease.end(lease, operation);
        lease = null;
        operation.release();
        operation = null;
        return failure;
    }

    final boolean settle(Session session, boolean wait, String call) {
        Operation active = operation();
        return active == null || session.settle(active, wait, call);
    }

    final Status status() {
        return operation == null ? new Status() : new Status(operation);
    }

    /** Ends a request that is not pending. */
    final void complete(String call) {
        RondoException failure = deactivate();
        if (failure != null) {
            throw raise(call, failure);
        }
    }

    final void underLock(String call, Consumer<Session> body) {
        Session session = Library.enter();
        try {
            body.accept(session);
        } catch (RondoException e) {
            throw raise(call, e);
        } finally {
            session.exit();
        }
    }

    final MPIException raise(String call, RondoException failure) {
        return owner.raise(call + " for " + origin, failure);
    }

    /**
     * Completes the request without the lock if it can, which for a preposted receive may be after a wait.
     *
     * @return negative if it cannot; for a receive, what {@link ImmediatePath#finish} has found
     */
    @SuppressWarnings("ReferenceEquality")
    private long completeImmediately() {
        ImmediatePath.Preposted receive = preposted;
        long found = ImmediatePath.DECLINED;
        if (receive != null) {
            found = ImmediatePath.finish(receive);
        } else if ((operation == null || operation == Operation.DONE) && lease == null && Library.session != null) {
            found = 0;
        }
        if (found >= 0) {
            preposted = null;
            operation = null;
        }
        return found;
    }

    /** Waits or tests, and returns null if the operation is not done. If it is, the program may read what was received. */
    private @Nullable Status await(String call, boolean wait, boolean stayActive) {
        Session session = Library.enter();
        try {
            if (!settle(session, wait, call)) {
                return null;
            }
            Status status = status();
            if (!stayActive) {
                complete(call);
            } else if (operation != null) {
                RondoException failure = Lease.end(lease, operation);
                lease = null;
                if (failure != null && operation.error() == null) {
                    throw raise(call, failure);
                }
            }
            return status;
        } finally {
            session.exit();
        }
    }

    private static int indexOf(@Nullable Status status) {
        return status == null ? MPI.UNDEFINED : status.getIndex();
    }

    private static int @Nullable [] indexesOf(Status @Nullable [] statuses) {
        return statuses == null
                ? null
                : Arrays.stream(statuses).mapToInt(Status::getIndex).toArray();
    }
}

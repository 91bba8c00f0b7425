package io.rondo.mpj;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An operation that has been started. A send has copied its buffer, and is delivered even if nobody waits for it. A receive
 * fills its buffer in the wait or test that completes it. In arrays, Java's null stands for {@link MPI#REQUEST_NULL}.
 */
public class Request extends Handle {
    mpi.Request core;

    /** Null for a send. */
    @Nullable
    Incoming incoming;

    /** What the status of a send reports. */
    int sendTag = MPI.ANY_TAG;

    Request(mpi.Request core, int sendTag) {
        this.core = core;
        this.sendTag = sendTag;
    }

    Request(mpi.Request core, Incoming incoming) {
        this.core = core;
        this.incoming = incoming;
    }

    /** Whether the request has been completed or freed. */
    public boolean Is_null() throws MPIException {
        return core.isNull();
    }

    /** Waits until the operation is done. For a null request the status is empty. */
    public Status Wait() throws MPIException {
        return core.isNull() ? new Status() : complete(core.waitStatus());
    }

    /** Completes the operation if it is done; otherwise returns null. */
    public @Nullable Status Test() throws MPIException {
        if (core.isNull()) {
            return new Status();
        }
        mpi.Status found = core.testStatus();
        return found == null ? null : complete(found);
    }

    /** Asks to stop the operation, which must still be completed; see {@link Status#Test_cancelled}. */
    public void Cancel() throws MPIException {
        if (!core.isNull()) {
            core.cancel();
        }
    }

    /** Makes the request null. A send is still delivered; a receive takes its message, but leaves the buffer alone. */
    public void Free() throws MPIException {
        core.free();
        incoming = null;
    }

    /** Completes all the requests. If some fail, the first failure is thrown after the others have filled their buffers. */
    public static Status[] Waitall(@Nullable Request[] requests) throws MPIException {
        return completeEach(requests, false);
    }

    /** {@link #Waitall} if all are done; otherwise returns null. */
    public static Status @Nullable [] Testall(@Nullable Request[] requests) throws MPIException {
        for (Request request : requests) {
            if (request != null && !request.core.isNull() && !request.isDone()) {
                return null;
            }
        }
        return Waitall(requests);
    }

    /** Completes one request, whose position is in {@link Status#index}; that is UNDEFINED if none is active. */
    public static Status Waitany(@Nullable Request[] requests) throws MPIException {
        return completeOne(requests, mpi.Request.waitAnyStatus(coresOf(requests)));
    }

    /** {@link #Waitany}, or null if no request has just been completed, as when none is active. */
    public static @Nullable Status Testany(@Nullable Request[] requests) throws MPIException {
        mpi.Status found = mpi.Request.testAnyStatus(coresOf(requests));
        return found == null || found.getIndex() < 0 ? null : completeOne(requests, found);
    }

    /** Waits for one request, and completes all that are done; null if none is active. */
    public static Status @Nullable [] Waitsome(@Nullable Request[] requests) throws MPIException {
        Status first = Waitany(requests);
        if (first.index == MPI.UNDEFINED) {
            return null;
        }
        List<Status> statuses = new ArrayList<>(List.of(Testsome(requests)));
        statuses.add(first);
        statuses.sort(Comparator.comparingInt(status -> status.index));
        return statuses.toArray(new Status[0]);
    }

    /** Completes the requests that are done, perhaps none. */
    public static Status[] Testsome(@Nullable Request[] requests) throws MPIException {
        return completeEach(requests, true);
    }

    private boolean isDone() {
        return !core.isNull() && core.getStatus() != null;
    }

    private Status complete(mpi.Status found) {
        Incoming receive = incoming;
        incoming = null;
        boolean cancelled = found.isCancelled();
        Status status = receive != null && !cancelled ? receive.deliver(found) : new Status();
        status.cancelled = cancelled;
        if (receive == null) {
            status.tag = sendTag;
        }
        return status;
    }

    private static mpi.Request[] coresOf(@Nullable Request[] requests) {
        mpi.Request[] cores = new mpi.Request[requests.length];
        for (int i = 0; i < cores.length; i++) {
            Request request = requests[i];
            cores[i] = request == null ? mpi.MPI.REQUEST_NULL : request.core;
        }
        return cores;
    }

    private static Status completeOne(@Nullable Request[] requests, mpi.Status found) {
        Request request = found.getIndex() < 0 ? null : requests[found.getIndex()];
        Status status = request == null ? new Status() : request.complete(found);
        status.index = request == null ? MPI.UNDEFINED : found.getIndex();
        return status;
    }

    /** One at a time, since the core's calls on arrays report no statuses once any request has failed. */
    private static Status[] completeEach(@Nullable Request[] requests, boolean onlyThoseDone) {
        List<Status> statuses = new ArrayList<>();
        MPIException failure = null;
        for (int i = 0; i < requests.length; i++) {
            Request request = Objects.requireNonNullElse(requests[i], MPI.REQUEST_NULL);
            try {
                if (!onlyThoseDone || request.isDone()) {
                    Status status = request.Wait();
                    status.index = i;
                    statuses.add(status);
                }
            } catch (MPIException e) {
                failure = failure == null ? e : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
        return statuses.toArray(new Status[0]);
    }
}

package mpi;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The waits and tests on arrays of requests. A test is a wait that polls once instead of waiting. */
final class Completions {
    private static final int NONE_DONE = -1;
    private static final int REQUESTS_PER_POLL = 16;

    private Completions() {}

    /** Completes all the requests or, if a test finds one pending, none. */
    static boolean all(String call, Request[] requests, boolean wait, Status @Nullable [] statuses) {
        check(call, requests);
        Session session = Library.enter();
        try {
            for (Request request : requests) {
                if (!request.settle(session, wait, call)) {
                    return false;
                }
            }
            Failure failure = null;
            for (int i = 0; i < requests.length; i++) {
                if (statuses != null) {
                    statuses[i] = requests[i].status();
                }
                failure = complete(requests, i, failure);
            }
            raise(call, requests, failure);
            return true;
        } finally {
            session.exit();
        }
    }

    /** Completes one request. The index is UNDEFINED if none is active; the result is null if none is done. */
    static @Nullable Status any(String call, Request[] requests, boolean wait) {
        check(call, requests);
        Session session = Library.enter();
        try {
            int index = settleAny(session, call, requests, wait);
            if (index < 0) {
                return index == NONE_DONE ? null : new Status().at(MPI.UNDEFINED);
            }
            Status status = requests[index].status().at(index);
            requests[index].complete(call);
            return status;
        } finally {
            session.exit();
        }
    }

    /** Completes the requests that are done. The result is null if none is active. */
    static Status @Nullable [] some(String call, Request[] requests, boolean wait) {
        check(call, requests);
        Session session = Library.enter();
        try {
            // Even if one is done already: a server must not starve the clients whose messages need a poll.
            // Looking through a long array costs many polls, so it pays to collect more at a time.
            int polls = 1 + requests.length / REQUESTS_PER_POLL;
            while (polls > 0 && session.progress.poll()) {
                polls--;
            }
            if (settleAny(session, call, requests, wait) == MPI.UNDEFINED) {
                return null;
            }
            List<Status> statuses = new ArrayList<>();
            Failure failure = null;
            for (int i = 0; i < requests.length; i++) {
                if (requests[i].isActive() && !requests[i].isPending()) {
                    statuses.add(requests[i].status().at(i));
                    failure = complete(requests, i, failure);
                }
            }
            raise(call, requests, failure);
            return statuses.toArray(new Status[0]);
        } finally {
            session.exit();
        }
    }

    static void check(String call, Request[] requests) {
        Library.check();
        for (int i = 0; i < requests.length; i++) {
            if (requests[i] == null) {
                throw Library.raise(
                        call, ErrorClass.REQUEST.error("request %d is a Java null: use MPI.REQUEST_NULL", i));
            }
        }
    }

    private static int settleAny(Session session, String call, Request[] requests, boolean wait) {
        int index = firstDone(requests);
        if (index != NONE_DONE) {
            return index;
        }
        if (!wait) {
            session.progress.pollOrYield();
            return firstDone(requests);
        }
        @Nullable Operation[] operations = new Operation[requests.length];
        for (int i = 0; i < requests.length; i++) {
            operations[i] = requests[i].operation();
        }
        return session.progress.awaitAny(operations, operations.length, call);
    }

    /** The index of an active request that is done, else NONE_DONE, or UNDEFINED if none is active. */
    private static int firstDone(Request[] requests) {
        int result = MPI.UNDEFINED;
        for (int i = 0; i < requests.length; i++) {
            if (requests[i].isPending()) {
                result = NONE_DONE;
            } else if (requests[i].isActive()) {
                return i;
            }
        }
        return result;
    }

    /** Completes one request of several, and returns the first failure so far. */
    private static @Nullable Failure complete(Request[] requests, int index, @Nullable Failure earlier) {
        RondoException cause = requests[index].deactivate();
        return earlier != null || cause == null ? earlier : new Failure(index, cause);
    }

    private static void raise(String call, Request[] requests, @Nullable Failure failure) {
        if (failure != null) {
            RondoException cause = failure.cause();
            if (cause.errorClass() == ErrorClass.OP) {
                throw requests[failure.index()].raise(call, cause);
            }
            String text = "request " + failure.index() + " failed with MPI_ERR_" + cause.errorClass() + ": "
                    + cause.getMessage();
            throw requests[failure.index()].raise(call, new RondoException(ErrorClass.IN_STATUS, text, cause));
        }
    }

    private record Failure(int index, RondoException cause) {}
}

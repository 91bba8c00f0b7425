package mpi;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The waits and tests on arrays of requests. A test is a wait that polls once instead of waiting. */
final class Completions {
    private static final int NONE_DONE = -1;

    /** Looking through this many requests takes as long as a poll. */
    private static final int REQUESTS_PER_POLL = 16;

    /** Up to this length an array is simply searched, so the request that is completed is the first that is done. */
    private static final int SHORT_ARRAY = 64;

    private Completions() {}

    /** Completes all the requests or, if a test finds one pending, none; then the result is null. */
    static Status @Nullable [] all(String call, Request[] requests, boolean wait, boolean withStatuses) {
        check(call, requests);
        Session session = Library.enter();
        try {
            for (Request request : requests) {
                if (!request.settle(session, wait, call)) {
                    return null;
                }
            }
            Status[] statuses = new Status[withStatuses ? requests.length : 0];
            for (int i = 0; i < statuses.length; i++) {
                statuses[i] = requests[i].status();
            }
            completeThoseDone(call, requests);
            return statuses;
        } finally {
            session.exit();
        }
    }

    /** Completes one request. The index is UNDEFINED if none is active; the result is null if none is done. */
    static @Nullable Status any(String call, Request[] requests, boolean wait) {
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
            for (int i = 0; i < requests.length; i++) {
                if (isDone(requests[i])) {
                    statuses.add(requests[i].status().at(i));
                }
            }
            completeThoseDone(call, requests);
            return statuses.toArray(new Status[0]);
        } finally {
            session.exit();
        }
    }

    static void check(String call, Request[] requests) {
        for (int i = 0; i < requests.length; i++) {
            if (requests[i] == null) {
                Library.session();
                throw Library.raise(
                        call, ErrorClass.REQUEST.error("request %d is a Java null: use MPI.REQUEST_NULL", i));
            }
        }
    }

    /** Raises the first failure only after the last request. */
    private static void completeThoseDone(String call, Request[] requests) {
        RondoException cause = null;
        int index = 0;
        for (int i = 0; i < requests.length; i++) {
            RondoException failure = isDone(requests[i]) ? requests[i].deactivate() : null;
            if (cause == null) {
                cause = failure;
                index = i;
            }
        }
        if (cause != null) {
            boolean asItIs = cause.errorClass == ErrorClass.OP || cause.errorClass == ErrorClass.FINALIZED;
            String text = "request " + index + " failed with MPI_ERR_" + cause.errorClass + ": " + cause.getMessage();
            throw requests[index].raise(call, asItIs ? cause : new RondoException(ErrorClass.IN_STATUS, text, cause));
        }
    }

    /** The index of an active request that is done, else NONE_DONE, or UNDEFINED if none is active. */
    private static int settleAny(Session session, String call, Request[] requests, boolean wait) {
        // Taken for the length of the call, since another thread may wait on an array of its own meanwhile.
        AnyRequest any = session.spareAny != null ? session.spareAny : new AnyRequest();
        session.spareAny = null;
        try {
            int index = requests.length > SHORT_ARRAY ? any.takeReported(requests) : NONE_DONE;
            for (int polls = requests.length / REQUESTS_PER_POLL;
                    index == NONE_DONE && any.watched > 0 && requests.length > SHORT_ARRAY && polls > 0;
                    polls--) {
                index = session.progress.poll() ? any.takeReported(requests) : NONE_DONE;
            }
            while (index == NONE_DONE) {
                check(call, requests);
                if (!any.watch(requests)) {
                    return MPI.UNDEFINED;
                } else if (!session.settle(any, wait, call)) {
                    return NONE_DONE;
                }
                index = any.takeReported(requests);
            }
            return index;
        } finally {
            any.requests = AnyRequest.NONE;
            session.spareAny = any;
        }
    }

    private static boolean isDone(@Nullable Request request) {
        Operation operation = request == null ? null : request.operation();
        return operation != null && operation.isDone();
    }

    /**
     * Done when any of some requests is. Their operations report their indexes to it, and it keeps those between calls, so
     * draining a long array needs no search for each request. The array may have changed since, so an index is only a hint.
     */
    static final class AnyRequest extends Operation implements Operation.Listener {
        private static final Request[] NONE = {};

        private Request[] requests = NONE;
        private int[] reported = new int[SHORT_ARRAY];
        private int first;
        private int end;
        /** How many of the requests of the last search have not been taken. */
        private int watched;

        /** Searches an array, and has its pending operations report. Returns whether any request is active. */
        boolean watch(Request[] array) {
            restart();
            requests = array;
            first = 0;
            end = 0;
            watched = 0;
            for (int i = 0; i < array.length; i++) {
                Operation operation = array[i].operation();
                if (operation != null) {
                    watched++;
                    if (operation.isDone()) {
                        onDone(i);
                    } else {
                        operation.reportTo(this, i);
                    }
                }
            }
            return watched > 0;
        }

        int takeReported(Request[] array) {
            while (first < end) {
                int index = reported[first++];
                watched--;
                if (index < array.length && Completions.isDone(array[index])) {
                    return index;
                }
            }
            return NONE_DONE;
        }

        @Override
        public void onDone(int index) {
            if (end == reported.length) {
                reported = Arrays.copyOf(reported, 2 * end);
            }
            reported[end++] = index;
            if (!isDone()) {
                complete();
            }
        }

        @Override
        public void checkPeers() {
            List<Operation> pending = pending();
            pending.forEach(Operation::checkPeers);
            if (pending.size() < watched) {
                complete(); // Another thread waits for the same requests, and has had their reports.
            }
        }

        /** Only if none of them can end, or one needs a job that has failed. All are asked, so that all their peers are looked after at once. */
        @Override
        public @Nullable RondoException deadEnd() {
            List<@Nullable RondoException> causes = new ArrayList<>();
            pending().forEach(operation -> causes.add(operation.deadEnd()));
            for (RondoException cause : causes) {
                if (cause != null && cause.errorClass == ErrorClass.PROC_ABORTED) {
                    return cause;
                }
            }
            return causes.isEmpty() || causes.contains(null) ? null : causes.get(0);
        }

        @Override
        public boolean isHeldUpBy(BitSet worldRanks) {
            return pending().stream().allMatch(operation -> operation.isHeldUpBy(worldRanks));
        }

        @Override
        public void giveUp(RondoException cause) {
            List<Operation> pending = pending();
            pending.stream()
                    .filter(operation -> cause.equals(operation.deadEnd()))
                    .findFirst()
                    .orElse(pending.get(0))
                    .giveUp(cause);
        }

        @Override
        public String describe() {
            List<Operation> pending = pending();
            return pending.get(0).describe() + (pending.size() > 1 ? " (or " + (pending.size() - 1) + " more)" : "");
        }

        private List<Operation> pending() {
            List<Operation> pending = new ArrayList<>();
            for (Request request : requests) {
                Operation operation = request.operation();
                if (operation != null && !operation.isDone()) {
                    pending.add(operation);
                }
            }
            return pending;
        }
    }
}

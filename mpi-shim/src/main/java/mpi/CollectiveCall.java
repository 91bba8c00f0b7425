package mpi;

import io.rondo.collective.op.Reduction;
import io.rondo.comm.Communicator;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import org.jspecify.annotations.Nullable;

/**
 * A collective call of {@link Comm}: it takes the rank, collects the arguments, and ends in {@link #await} or
 * {@link #request}. One instance serves all calls, so none allocates. It is good until the call first waits, since another
 * thread may then make a call of its own.
 */
@SuppressWarnings("ReferenceEquality") // Skips a collector's barrier, as Memory does.
final class CollectiveCall {
    final Operand send;
    final Operand receive;
    int root;

    private final Session session;
    private Comm comm = MPI.COMM_WORLD;
    private boolean rooted;
    private @Nullable Op op;

    CollectiveCall(Session session, Buffers buffers) {
        this.session = session;
        this.send = new Operand(buffers, false);
        this.receive = new Operand(buffers, true);
    }

    /** Begins a call, which holds the rank's lock from now on. */
    static CollectiveCall on(Comm comm) {
        CollectiveCall call = Library.enter().collective;
        if (call.comm != comm) {
            call.comm = comm;
        }
        call.rooted = false;
        return call;
    }

    CollectiveCall from(@Nullable Object buffer, int count, Datatype type) {
        send.set(buffer, count, type);
        return this;
    }

    CollectiveCall from(@Nullable Object buffer, int[] counts, int[] displacements, Datatype type) {
        send.set(buffer, 0, type).divide(counts, displacements, null);
        return this;
    }

    CollectiveCall from(@Nullable Object buffer, int[] counts, int[] displacements, Datatype[] types) {
        send.set(buffer, 0, MPI.BYTE).divide(counts, displacements, types);
        return this;
    }

    CollectiveCall into(@Nullable Object buffer, int count, Datatype type) {
        receive.set(buffer, count, type);
        return this;
    }

    CollectiveCall into(@Nullable Object buffer, int[] counts, int @Nullable [] displacements, Datatype type) {
        receive.set(buffer, 0, type).divide(counts, displacements, null);
        return this;
    }

    CollectiveCall into(@Nullable Object buffer, int[] counts, int[] displacements, Datatype[] types) {
        receive.set(buffer, 0, MPI.BYTE).divide(counts, displacements, types);
        return this;
    }

    /** The buffers of a reduction. The send buffer is null in place. */
    CollectiveCall reducing(@Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op by) {
        if (op != by) {
            op = by;
        }
        return from(sendBuf, count, type).into(recvBuf, count, type);
    }

    /** The same where each rank gets a part of its own length. */
    CollectiveCall reducing(@Nullable Object sendBuf, @Nullable Object recvBuf, int[] counts, Datatype type, Op by) {
        return reducing(sendBuf, recvBuf, 0, type, by).into(recvBuf, counts, null, type);
    }

    CollectiveCall root(int rank) {
        root = rank;
        rooted = true;
        return this;
    }

    /** Makes the call, and waits for its end. */
    void await(String name, Starter starter) {
        make(name, starter, Ending.WAIT);
    }

    /** Starts the call. */
    Request request(String name, Starter starter) {
        return make(name, starter, Ending.REQUEST);
    }

    Reduction reduction() {
        return ReductionCalls.reduction(op, receive.type());
    }

    private Request make(String name, Starter starter, Ending ending) {
        Comm caller = comm;
        boolean hasRoot = rooted;
        int givenRoot = root;
        try {
            return ending.conclude(session, caller, name, start(starter));
        } catch (RondoException e) {
            throw caller.raise(hasRoot ? name + " with root " + RootedCalls.spell(givenRoot) : name, e);
        } finally {
            session.exit();
        }
    }

    private Operation start(Starter starter) {
        try {
            return starter.start(this, comm.communicator());
        } finally {
            send.clear();
            receive.clear();
        }
    }

    /** Checks the arguments of one kind of collective, and starts it. Captures nothing, or each call would allocate. */
    @FunctionalInterface
    interface Starter {
        Operation start(CollectiveCall call, Communicator on);
    }
}

package mpi;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.CollectiveArguments;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.EnqueuedCollective;
import io.rondo.collective.schedule.Neighbors;
import io.rondo.comm.Communicator;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * A collective call of {@link Comm}: it takes the rank, collects the program's arguments, and ends in {@link #await} or
 * {@link #request}, which check those that matter on this rank and fill the {@link CollectiveArguments}. One instance
 * serves all calls, so none allocates. It is good until the call first waits, since another thread may then make its own.
 */
@SuppressWarnings("ReferenceEquality") // Storing an unchanged reference would still cost a collector's barrier.
final class CollectiveCall {
    private final Session session;
    private final CollectiveArguments arguments = new CollectiveArguments();
    private final Operand send;
    private final Operand receive;
    private Comm comm = MPI.COMM_WORLD;
    private @Nullable Op op;

    CollectiveCall(Session session) {
        this.session = session;
        this.send = new Operand(session.buffers, arguments.send, false);
        this.receive = new Operand(session.buffers, arguments.receive, true);
    }

    /** Begins a call, which holds the rank's lock from now on. */
    static CollectiveCall on(Comm comm) {
        CollectiveCall call = Library.session().collectiveCall();
        Library.enter();
        if (call.comm != comm) {
            call.comm = comm;
        }
        return call;
    }

    static void reduceLocal(@Nullable Object inBuf, @Nullable Object inOutBuf, int count, Datatype type, Op op) {
        Session session = Library.enter();
        try {
            Reduction reduction = Op.reduction(op, type);
            // Not the flyweights themselves: a program's own function may make calls that use them.
            Payload in = new Payload().set(session.buffers.operand(inBuf, false, count, type, op));
            Payload inOut = new Payload().set(session.buffers.operand(inOutBuf, true, count, type, op));
            session.finish(session.rank.collectives.reduceLocal(in, inOut, reduction), "reduceLocal");
        } catch (RondoException e) {
            throw Library.raise("reduceLocal", e);
        } finally {
            session.exit();
        }
    }

    CollectiveCall from(@Nullable Object buffer, int count, Datatype type) {
        send.set(buffer, count, type);
        return this;
    }

    CollectiveCall from(@Nullable Object buffer, int[] counts, int[] displacements, Datatype type) {
        send.set(buffer, 0, type).vary(counts, displacements);
        return this;
    }

    CollectiveCall from(@Nullable Object buffer, int[] counts, int[] displacements, Datatype[] types) {
        send.set(buffer, 0, MPI.BYTE).vary(counts, displacements).varyTypes(types);
        return this;
    }

    CollectiveCall into(@Nullable Object buffer, int count, Datatype type) {
        receive.set(buffer, count, type);
        return this;
    }

    CollectiveCall into(@Nullable Object buffer, int[] counts, int @Nullable [] displacements, Datatype type) {
        receive.set(buffer, 0, type).vary(counts, displacements);
        return this;
    }

    CollectiveCall into(@Nullable Object buffer, int[] counts, int[] displacements, Datatype[] types) {
        receive.set(buffer, 0, MPI.BYTE).vary(counts, displacements).varyTypes(types);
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

    /** Makes a call that has no root, and waits for its end. */
    void await(String name, CollectiveKind kind) {
        make(name, kind, 0, true);
    }

    void await(String name, CollectiveKind kind, int root) {
        make(name, kind, root, true);
    }

    /** Starts a call that has no root. */
    Request request(String name, CollectiveKind kind) {
        return make(name, kind, 0, false);
    }

    Request request(String name, CollectiveKind kind, int root) {
        return make(name, kind, root, false);
    }

    /** Checks a call that is to be enqueued on a stream. This one leaves the lock to the caller. */
    EnqueuedCollective prepareEnqueued(Communicator on, CollectiveKind kind, int root, long stream) {
        try {
            return on.collectives.prepareEnqueued(check(kind, root, on), stream);
        } finally {
            clear();
        }
    }

    private Request make(String name, CollectiveKind kind, int root, boolean wait) {
        Comm caller = comm;
        try {
            session.buffers.blocking = wait;
            Operation operation = start(kind, root, wait);
            if (!wait) {
                return session.request(caller, name, operation);
            }
            session.finish(operation, name);
            return MPI.REQUEST_NULL;
        } catch (RondoException e) {
            String spelt = root == MPI.ROOT ? "ROOT" : root == MPI.PROC_NULL ? "PROC_NULL" : Integer.toString(root);
            throw caller.raise(kind.hasRoot() ? name + " with root " + spelt : name, e);
        } finally {
            session.exit();
        }
    }

    private Operation start(CollectiveKind kind, int root, boolean wait) {
        try {
            Communicator on = comm.communicator();
            CollectiveArguments checked = check(kind, root, on);
            return wait ? on.collectives.startBlocking(checked) : on.collectives.start(checked);
        } finally {
            clear();
        }
    }

    private CollectiveArguments check(CollectiveKind kind, int root, Communicator on) {
        Neighbors neighbors = kind.isAmongNeighbors() ? on.neighbors() : null;
        Reduction reduction = kind.reduces() ? Op.reduction(op, receive.type()) : null;
        passBuffers(kind, root, on, neighbors);
        return arguments.set(kind, root, reduction, neighbors);
    }

    private void clear() {
        send.clear();
        receive.clear();
        arguments.clear();
    }

    private void passBuffers(CollectiveKind kind, int root, Communicator on, @Nullable Neighbors neighbors) {
        int peers = on.remote().size();
        if (kind.reduces()) {
            passVectors(kind, root, on);
        } else if (kind.hasRoot()) {
            passRooted(kind, root, on);
        } else if (neighbors != null) {
            send.pass(kind.scatters() ? neighbors.destinations().length : 1);
            receive.pass(neighbors.sources().length);
        } else if (kind != CollectiveKind.BARRIER) {
            // A null send buffer means in place, unless it can only be an empty one.
            if (send.buffer != null || send.varied || on.isInter()) {
                send.pass(kind.scatters() ? peers : 1);
            }
            receive.pass(peers);
        }
    }

    private void passRooted(CollectiveKind kind, int root, Communicator on) {
        boolean atRoot = isRoot(root, on);
        boolean facesRoot = on.isInter() ? root >= 0 : !atRoot;
        if (kind == CollectiveKind.BCAST) {
            if (atRoot) {
                // The root only reads, so its buffer may be read-only.
                arguments.receive.set(
                        session.buffers.whole(send.buffer, false, send.count, send.type()),
                        send.count,
                        1,
                        send.type().elementType);
            } else if (facesRoot) {
                receive.pass(1);
            }
            return;
        }
        Operand all = kind.startsAtRoot() ? send : receive;
        Operand own = kind.startsAtRoot() ? receive : send;
        if (facesRoot && !own.given) {
            throw ErrorClass.ARG.error("only the root can work in place: this rank must describe its own block");
        } else if (atRoot && !all.given) {
            throw ErrorClass.COUNT.error("the root must give the counts of all ranks' blocks");
        } else if (facesRoot) {
            (all.varied ? own : own.orElse(all)).pass(1);
        } else if (atRoot) {
            all.pass(on.remote().size());
            if (own.buffer != null && !on.isInter()) {
                own.pass(1);
            }
        }
    }

    private void passVectors(CollectiveKind kind, int root, Communicator on) {
        boolean aliased = send.buffer == receive.buffer;
        boolean inPlace = (send.buffer == null || aliased) && !on.isInter();
        if (kind == CollectiveKind.ALLREDUCE
                && aliased
                && send.count > 1
                && send.buffer instanceof Buffer nio
                && nio.isDirect()) {
            // Open MPI refuses this one alias too.
            throw ErrorClass.BUFFER.error("one direct buffer is given twice: use the form with one buffer");
        } else if (kind == CollectiveKind.REDUCE_SCATTER) {
            passParts(on, inPlace);
        } else if (kind == CollectiveKind.REDUCE && !isRoot(root, on)) {
            if (root >= 0) {
                send.orElse(receive).passVector(op);
            }
        } else {
            if (!inPlace && !(kind == CollectiveKind.REDUCE && on.isInter())) {
                send.passVector(op);
            }
            // In an exScan rank 0 receives nothing, so its buffer need not exist.
            if (inPlace || receive.buffer != null || kind != CollectiveKind.EXSCAN || on.rank > 0) {
                receive.passVector(op);
            }
        }
    }

    private void passParts(Communicator on, boolean inPlace) {
        int[] counts = receive.counts(on.size);
        long total = 0;
        for (int part = 0; part < on.size; part++) {
            total += Datatype.checkCount(counts == null ? receive.count : counts[part]);
        }
        int own = counts == null ? receive.count : counts[on.rank];
        NumberType element = receive.type().elementType;
        Payload vector = (inPlace ? receive : send).toReduce(total, op);
        arguments.send.set(vector, receive.count, on.size, element).vary(counts, null, null);
        arguments.receive.set(inPlace ? vector : receive.toReduce(own, op), own, 1, element);
    }

    /** Checks the root, and returns whether this rank is it. */
    private static boolean isRoot(int root, Communicator on) {
        boolean ourGroup = on.isInter() && (root == MPI.ROOT || root == MPI.PROC_NULL);
        if (!ourGroup && (root < 0 || root >= on.remote().size())) {
            throw ErrorClass.ROOT.error(
                    "there is no rank %d among %d", root, on.remote().size());
        }
        return root == (on.isInter() ? MPI.ROOT : on.rank);
    }
}

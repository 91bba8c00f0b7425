package mpi;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.comm.Communicator;
import io.rondo.cuda.Driver;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.EnqueuedMessages;
import io.rondo.protocol.EnqueuedOperation;
import io.rondo.protocol.StreamQueues;
import io.rondo.transport.cudaipc.ApplicationStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A communicator's calls, enqueued on a CUDA stream. Each returns at once and runs in the stream's order: after the kernels
 * that were launched before it, and before later ones. Rondo's addition to the bindings; see {@link Comm#on(long)}.
 *
 * <pre>{@code
 * StreamComm enqueued = world.on(stream);
 * for (int step = 0; step < steps; step++) {
 *     launchKernel(field, stream);
 *     enqueued.sendRecv(edge, n, MPI.DOUBLE, right, 0, halo, n, MPI.DOUBLE, left, 0);
 * }
 * enqueued.synchronize();
 * }</pre>
 *
 * <p>The parameters are those of {@link Comm}. Buffers are GPU or pinned memory of the stream's context. Calls match in the
 * order in which they are made, as nonblocking ones do, and the other ranks may make theirs in any form.
 *
 * <p>A mistake in the arguments is raised by the call. A later failure, such as a truncated message, lets the stream go on.
 * It ends the job at once, unless the error handler is {@link MPI#ERRORS_RETURN}. Then it is thrown by
 * {@link #synchronize}, or in place of the next call on the stream, or else by {@code Finalize}.
 *
 * <p>Some calls do not return at once. A collective that NCCL serves waits until all ranks have made it, though not
 * for any stream. A call that finds no staging memory, or cannot count on its peers to map it, waits while calls get further.
 * With about 8,000 calls pending, the next waits until one has ended.
 *
 * <p>Any thread may call, but one at a time for each stream, as its order would otherwise be open.
 */
public final class StreamComm {
    private static final ThreadLocal<@Nullable Batch> OPEN_BATCH = new ThreadLocal<>();

    private final Comm comm;
    private final ApplicationStream stream;

    private record PendingMessage(
            Comm comm, boolean outward, @Nullable Object buf, int count, Datatype type, int peer, int tag) {}

    private record Batch(
            long stream,
            List<PendingMessage> messages,
            @Nullable Batch outer) {}

    private StreamComm(Comm comm, ApplicationStream stream) {
        this.comm = comm;
        this.stream = stream;
    }

    static StreamComm of(Comm comm, long handle) {
        return comm.call("on(stream)", session -> {
            Driver driver = LocalGpu.driver();
            StreamQueues.of(session.p2p);
            return new StreamComm(comm, session.p2p.devices.stream(driver, handle, LocalGpu.context(driver)));
        });
    }

    /** Enqueues a send. The stream need not wait for the receiver: later kernels may overwrite the buffer. */
    public void send(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        transfer("send", List.of(new PendingMessage(comm, true, buf, count, type, dest, tag)));
    }

    /** Enqueues a receive, which has no status. Of a longer buffer the rest stays as it was. */
    public void recv(@Nullable Object buf, int count, Datatype type, int source, int tag) throws MPIException {
        transfer("recv", List.of(new PendingMessage(comm, false, buf, count, type, source, tag)));
    }

    /** Enqueues a send and a receive that run together. */
    public void sendRecv(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            int dest,
            int sendTag,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType,
            int source,
            int recvTag)
            throws MPIException {
        transfer(
                "sendRecv",
                List.of(
                        new PendingMessage(comm, true, sendBuf, sendCount, sendType, dest, sendTag),
                        new PendingMessage(comm, false, recvBuf, recvCount, recvType, source, recvTag)));
    }

    /**
     * Enqueues together all the sends and receives that {@code calls} makes on this stream, through any communicator. As between nonblocking calls and
     * their {@code waitAll}, none waits for another, and a buffer that one writes is for no other. That also costs the GPU
     * no more launches than one of them would. If {@code calls} throws, or one has a mistake, none is enqueued.
     */
    public void batch(Runnable calls) throws MPIException {
        Batch outer = OPEN_BATCH.get();
        Batch batch = new Batch(stream.handle, new ArrayList<>(), outer);
        OPEN_BATCH.set(batch);
        try {
            calls.run();
        } finally {
            OPEN_BATCH.set(outer);
        }
        transfer("batch", batch.messages);
    }

    /** Enqueues {@link Comm#bcast}. */
    public void bcast(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        collective(
                "bcast",
                CollectiveKind.BCAST,
                root,
                call -> call.from(buf, count, type).into(buf, count, type));
    }

    /** Enqueues {@link Comm#allGather(Object, int, Datatype, Object, int, Datatype)}. */
    public void allGather(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        collective(
                "allGather",
                CollectiveKind.ALLGATHER,
                0,
                call -> call.from(sendBuf, sendCount, sendType).into(recvBuf, recvCount, recvType));
    }

    /** Enqueues {@link Comm#allGather(Object, int, Datatype)}, which works in place. */
    public void allGather(@Nullable Object buf, int count, Datatype type) throws MPIException {
        collective("allGather", CollectiveKind.ALLGATHER, 0, call -> call.into(buf, count, type));
    }

    /** Enqueues {@link Comm#allToAll(Object, int, Datatype, Object, int, Datatype)}. */
    public void allToAll(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        collective(
                "allToAll",
                CollectiveKind.ALLTOALL,
                0,
                call -> call.from(sendBuf, sendCount, sendType).into(recvBuf, recvCount, recvType));
    }

    /** Enqueues {@link Comm#reduce(Object, Object, int, Datatype, Op, int)}. */
    public void reduce(@Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        collective("reduce", CollectiveKind.REDUCE, root, call -> call.reducing(sendBuf, recvBuf, count, type, op));
    }

    /** Enqueues {@link Comm#reduce(Object, int, Datatype, Op, int)}, which works in place. */
    public void reduce(@Nullable Object buf, int count, Datatype type, Op op, int root) throws MPIException {
        reduce(null, buf, count, type, op, root);
    }

    /** Enqueues {@link Comm#allReduce(Object, Object, int, Datatype, Op)}. */
    public void allReduce(@Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op)
            throws MPIException {
        collective("allReduce", CollectiveKind.ALLREDUCE, 0, call -> call.reducing(sendBuf, recvBuf, count, type, op));
    }

    /** Enqueues {@link Comm#allReduce(Object, int, Datatype, Op)}, which works in place. */
    public void allReduce(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        allReduce(null, buf, count, type, op);
    }

    /** Enqueues {@link Comm#reduceScatter(Object, Object, int[], Datatype, Op)}. */
    public void reduceScatter(
            @Nullable Object sendBuf, @Nullable Object recvBuf, int[] recvCounts, Datatype type, Op op)
            throws MPIException {
        collective(
                "reduceScatter",
                CollectiveKind.REDUCE_SCATTER,
                0,
                call -> call.reducing(sendBuf, recvBuf, recvCounts, type, op));
    }

    /** Enqueues {@link Comm#reduceScatter(Object, int[], Datatype, Op)}, which works in place. */
    public void reduceScatter(@Nullable Object buf, int[] counts, Datatype type, Op op) throws MPIException {
        reduceScatter(null, buf, counts, type, op);
    }

    /** Enqueues {@link Comm#reduceScatterBlock(Object, Object, int, Datatype, Op)}. */
    public void reduceScatterBlock(
            @Nullable Object sendBuf, @Nullable Object recvBuf, int recvCount, Datatype type, Op op)
            throws MPIException {
        collective(
                "reduceScatterBlock",
                CollectiveKind.REDUCE_SCATTER,
                0,
                call -> call.reducing(sendBuf, recvBuf, recvCount, type, op));
    }

    /** Enqueues {@link Comm#reduceScatterBlock(Object, int, Datatype, Op)}, which works in place. */
    public void reduceScatterBlock(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        reduceScatterBlock(null, buf, count, type, op);
    }

    /**
     * Waits for all the stream's work, and throws the first failure of a call that was enqueued on it, through any
     * communicator. A send may not have been received yet.
     */
    public void synchronize() throws MPIException {
        comm.callEvenIfFreed("synchronize", session -> {
            checkNoBatch();
            StreamQueues.of(session.p2p).await(stream, "synchronize");
            return true;
        });
        try {
            stream.synchronize();
        } catch (RondoException e) {
            throw comm.raise("synchronize", e);
        }
        comm.callEvenIfFreed("synchronize", session -> {
            throwEarlierFailure(session);
            return true;
        });
    }

    @Override
    public String toString() {
        return comm + " on stream 0x" + Long.toHexString(stream.handle);
    }

    private void transfer(String call, List<PendingMessage> transfers) {
        Batch batch = openBatch();
        if (batch != null) {
            batch.messages.addAll(transfers);
            return;
        }
        enqueue(call, session -> {
            EnqueuedMessages messages = new EnqueuedMessages(session.p2p);
            for (PendingMessage transfer : transfers) {
                add(session, transfer, messages, call);
            }
            return messages.isEmpty() ? null : messages;
        });
    }

    private static void add(Session session, PendingMessage it, EnqueuedMessages to, String call) {
        try {
            Context context = it.comm.context();
            Payload data = it.outward
                    ? PointToPointCalls.outgoing(session, context, it.buf, it.count, it.type, it.peer, it.tag)
                    : PointToPointCalls.incoming(session, context, it.buf, it.count, it.type, it.peer, it.tag);
            if (it.peer != MPI.PROC_NULL) {
                to.add(context, it.outward, it.peer, it.tag, data);
            }
        } catch (RondoException e) {
            String ends = it.outward ? PointToPointCalls.to(it.peer, it.tag) : PointToPointCalls.from(it.peer, it.tag);
            throw it.comm.raise("enqueued " + call + ends, e);
        }
    }

    private void collective(String call, CollectiveKind kind, int root, Consumer<CollectiveCall> buffers) {
        enqueue(call, session -> {
            checkNoBatch();
            Communicator on = comm.communicator();
            buffers.accept(session.collectiveCall());
            return session.collectiveCall().prepareEnqueued(on, kind, root, stream.handle);
        });
    }

    /** The launches are made without the lock: CUDA may make them wait for an earlier call, which needs polls to end. */
    private void enqueue(String call, Function<Session, @Nullable EnqueuedOperation> describer) {
        Session session = Library.enter();
        StreamQueues queues;
        EnqueuedOperation operation;
        PendingCall pending = null;
        try {
            queues = StreamQueues.of(session.p2p);
            throwEarlierFailure(session);
            stream.checkUsable();
            operation = describe(session, describer);
            if (operation == null) {
                return;
            }
            pending = new PendingCall(call, session.buffers.takeLease());
            queues.start(stream, operation, pending);
        } catch (RondoException e) {
            if (pending != null) {
                pending.releaseBuffers();
            }
            throw comm.raise("enqueued " + call, e);
        } finally {
            session.exit();
        }
        try {
            operation.submit();
        } catch (RondoException e) {
            // Other ranks count on these kernels already.
            session.rank.abort(e.errorClass.code, "cannot enqueue " + call + ": " + e.getMessage());
        }
        comm.callEvenIfFreed(call, same -> {
            queues.linger(operation, call);
            return true;
        });
    }

    private @Nullable EnqueuedOperation describe(
            Session session, Function<Session, @Nullable EnqueuedOperation> describer) {
        session.p2p.devices.enqueuingOn = stream;
        try {
            return describer.apply(session);
        } finally {
            session.p2p.devices.enqueuingOn = null;
        }
    }

    private void throwEarlierFailure(Session session) {
        RuntimeException failure = StreamQueues.of(session.p2p).takeFailure(stream);
        if (failure != null) {
            throw failure;
        }
    }

    private @Nullable Batch openBatch() {
        Batch batch = OPEN_BATCH.get();
        while (batch != null && batch.stream != stream.handle) {
            batch = batch.outer;
        }
        return batch;
    }

    private void checkNoBatch() {
        if (openBatch() != null) {
            throw ErrorClass.ARG.error("a batch can hold only sends and receives");
        }
    }

    private final class PendingCall implements EnqueuedOperation.Owner {
        private final String call;
        private final @Nullable Lease lease;

        PendingCall(String call, @Nullable Lease lease) {
            this.call = call;
            this.lease = lease;
        }

        @Override
        public void releaseBuffers() {
            Lease.end(lease, Operation.DONE);
        }

        /** Whichever thread polls gets here, so the handler must not excuse it for being a daemon. */
        @Override
        public RuntimeException onFailure(String part, RondoException cause) {
            String name = "enqueued " + call + part;
            MPIException failure;
            try {
                failure = comm.raise(name, cause);
            } catch (RuntimeException | Error ofUserFunction) {
                failure =
                        new MPIException(MPI.ERR_OP, "MPI_ERR_OP: " + name + ": " + cause.getMessage(), ofUserFunction);
            }
            comm.errhandler.report(cause.errorClass.code, String.valueOf(failure.getMessage()));
            return failure;
        }
    }
}

package mpi;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.comm.Communicator;
import io.rondo.comm.Duplication;
import io.rondo.comm.Graph;
import io.rondo.comm.Grid;
import io.rondo.comm.Topology;
import io.rondo.cuda.JCudaObjects;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.ImmediatePath;
import io.rondo.protocol.SendMode;
import java.nio.Buffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A communicator: a set of ranks, and a space in which their messages match only each other.
 *
 * <p><b>Buffers.</b> Every call, blocking or not, takes a primitive array, a heap or direct {@link Buffer}, a
 * {@code MemorySegment}, a {@link DeviceBuffer} or a JCuda pointer; with a count of 0, any object or null. Data starts at index 0 whatever a buffer's position
 * and limit; {@link MPI#slice(int[], int) MPI.slice} moves the start. A count is a number of elements of the datatype.
 * A typed buffer whose byte order is not the native one cannot exchange values with an array, but can be reduced.
 *
 * <p><b>Collectives.</b> All ranks must call them in the same order, and agree on the root, the operation, and the type and
 * amount of data; if they do not, the call, the next collective or {@code Finalize} fails. Arguments that only the root uses may be null
 * elsewhere. The forms with one buffer work in place. On an {@link Intercomm} data goes from one group to the other: the
 * root passes {@link MPI#ROOT}, the rest of its group {@link MPI#PROC_NULL}, and the other group the root's rank.
 *
 * <p><b>Errors</b> end the job, unless {@link #setErrhandler} says otherwise.
 */
public class Comm implements Freeable, Cloneable, AutoCloseable {
    /** For {@link Intracomm#splitType}: the ranks that can share memory. */
    public static final int TYPE_SHARED = 0;

    /** Through which requests report their errors to this communicator's handler. */
    final Errhandler.Owner errors = new Errhandler.Owner() {
        @Override
        public MPIException raise(String call, RondoException failure) {
            return Comm.this.raise(call, failure);
        }
    };

    private @Nullable Communicator communicator;

    volatile Errhandler errhandler = MPI.ERRORS_ARE_FATAL;
    private volatile String name = "";
    private Attributes attributes = new Attributes(Comm.class);
    private volatile Map<String, String> hints = Map.of();
    private @Nullable Request creation;

    /** A null communicator. */
    Comm() {}

    /** The caller's rank; on an intercommunicator, within its own group. */
    public final int getRank() throws MPIException {
        return valid("getRank").rank;
    }

    /** The number of ranks; on an intercommunicator, of the caller's own group. */
    public final int getSize() throws MPIException {
        return valid("getSize").local().size();
    }

    /** The members; on an intercommunicator, the caller's own group. */
    public final Group getGroup() throws MPIException {
        return new Group(valid("getGroup").local());
    }

    /** Whether this is an intercommunicator. */
    public final boolean isInter() throws MPIException {
        return valid("isInter").isInter();
    }

    /** Whether this is a null communicator: it has been freed, or the call that made it left the caller out. */
    public final boolean isNull() {
        return communicator == null && (creation == null || !creation.isPending());
    }

    /** Returns {@link MPI#CART}, {@link MPI#GRAPH}, {@link MPI#DIST_GRAPH}, or {@link MPI#UNDEFINED} for none. */
    public final int getTopology() throws MPIException {
        Topology topology = valid("getTopology").topology;
        if (topology == null) {
            return MPI.UNDEFINED;
        }
        return topology instanceof Grid ? MPI.CART : topology instanceof Graph ? MPI.GRAPH : MPI.DIST_GRAPH;
    }

    /**
     * Returns {@link MPI#IDENT} for the same communicator, {@link MPI#CONGRUENT} for the same members in the same order,
     * {@link MPI#SIMILAR} for another order, or else {@link MPI#UNEQUAL}.
     */
    public static int compare(Comm comm1, Comm comm2) throws MPIException {
        return comm1.valid("compare").compare(comm2.valid("compare")).ordinal();
    }

    /**
     * This communicator's calls, to be enqueued on a CUDA stream. Rondo's addition to the bindings. The first time for a
     * context it loads kernels, for which CUDA waits for the work there.
     *
     * @param stream a {@code CUstream} handle; 0 is the default stream of the context in which this thread allocates
     */
    public final StreamComm on(long stream) throws MPIException {
        return StreamComm.of(this, stream);
    }

    /** As {@link #on(long)}, for a JCuda {@code CUstream} or {@code cudaStream_t}. */
    public final StreamComm on(Object stream) throws MPIException {
        return on(JCudaObjects.streamOf(stream));
    }

    /** A communicator with the same members, topology, attributes and hints, whose messages are separate. */
    public Comm dup() throws MPIException {
        return duplicate(new Comm(), "dup", null, true);
    }

    /** {@link #dup} with other hints. */
    public Comm dupWithInfo(Info info) throws MPIException {
        return duplicate(new Comm(), "dupWithInfo", Objects.requireNonNull(info), true);
    }

    /** Starts a {@link #dup}. The result can be used once its {@link #getRequest} has been completed. */
    public Comm iDup() throws MPIException {
        return duplicate(new Comm(), "iDup", null, false);
    }

    /** The same as {@link #dup}. */
    @Override
    public Comm clone() {
        return dup();
    }

    /** The request of the {@link #iDup} that made this communicator; otherwise null. */
    public final @Nullable Request getRequest() {
        return creation;
    }

    /**
     * Joins two separate groups in an intercommunicator. It is called on a communicator that holds both leaders, which
     * matters only to them.
     *
     * @param localComm the caller's group, all of which must make the call
     * @param localLeader the leader's rank in {@code localComm}
     * @param remoteLeader the other leader's rank in this communicator
     * @param tag tells apart calls that the same leaders make at the same time
     */
    public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
            throws MPIException {
        return Intercomm.create(localComm, localLeader, this, remoteLeader, tag);
    }

    /** Makes the communicator null. Operations that are under way on it still finish. */
    @Override
    public final void free() throws MPIException {
        run("free", session -> {
            checkNotPredefined();
            communicator().free();
            communicator = null;
        });
    }

    /** Frees the communicator unless it is null. */
    @Override
    public final void close() throws MPIException {
        if (!isNull()) {
            free();
        }
    }

    /**
     * Waits for all ranks to get here, and frees the communicator. With ranks of other jobs it waits only for those, which
     * may also free it or finalize instead. Jobs that share no other communicator are then independent.
     */
    public final void disconnect() throws MPIException {
        run("disconnect", session -> {
            checkNotPredefined();
            Communicator leaving = communicator();
            if (leaving.spansJobs()) {
                communicator = null;
                leaving.disconnect();
            }
        });
        if (communicator != null) {
            CollectiveCall.on(this).await("disconnect", CollectiveKind.BARRIER);
            free();
        }
    }

    /** Ends the whole job, with this exit status. */
    public final void abort(int errorCode) throws MPIException {
        Library.session().rank.abort(errorCode, "abort(" + errorCode + ") was called on " + label());
    }

    /** Chooses what happens when a call fails. Communicators made from this one inherit the choice. */
    public final void setErrhandler(Errhandler handler) throws MPIException {
        valid("setErrhandler");
        errhandler = Objects.requireNonNull(handler, "the error handler is null");
        if (!handler.fatal) {
            Library.session().p2p.programHandlesErrors = true;
        }
    }

    /** The error handler in force. */
    public final Errhandler getErrhandler() throws MPIException {
        valid("getErrhandler");
        return errhandler;
    }

    /** Gives an error to the handler: ends the job if that is fatal, and otherwise returns. */
    public void callErrhandler(int errorCode) throws MPIException {
        valid("callErrhandler");
        errhandler.report(errorCode, "callErrhandler(" + errorCode + ") was called on " + label());
    }

    /** Names the communicator in this process, for its error messages. A name too long is cut. */
    public final void setName(String newName) throws MPIException {
        run("setName", session -> {
            name = Attributes.fitName(newName);
            session.p2p.contexts.setName(context().id(), name);
        });
    }

    /** The name; empty if none was set. */
    public final String getName() throws MPIException {
        valid("getName");
        return name;
    }

    /** Such as {@code Intracomm[MPI_COMM_WORLD, rank 1 of 4]}. */
    @Override
    public String toString() {
        Communicator current = communicator;
        return getClass().getSimpleName() + "[" + (name.isEmpty() ? "" : name + ", ")
                + (current == null ? "null" : current) + "]";
    }

    /** Adds hints, or replaces those with the same keys. They are kept, but none has an effect. */
    public final void setInfo(Info info) throws MPIException {
        run("setInfo", session -> hints = merged(hints, info));
    }

    /** A copy of the hints. */
    public final Info getInfo() throws MPIException {
        valid("getInfo");
        return new Info(hints, false);
    }

    /** A new key for attributes of communicators. */
    public static int createKeyval() throws MPIException {
        return Library.call("createKeyval", () -> Attributes.createKeyval(Comm.class));
    }

    /** Gives a key back. */
    public static void freeKeyval(int keyval) throws MPIException {
        Library.run("freeKeyval", () -> Attributes.freeKeyval(Comm.class, keyval));
    }

    /** Attaches a snapshot of a serializable value. {@link #dup} copies it; other ways to make a communicator do not. */
    public final void setAttr(int keyval, @Nullable Object value) throws MPIException {
        run("setAttr", session -> attributes.set(keyval, value));
    }

    /** A copy of the attached value, or null. Predefined keys such as {@link MPI#TAG_UB} work on every communicator. */
    public final @Nullable Object getAttr(int keyval) throws MPIException {
        valid("getAttr");
        Object predefined = Library.session().predefinedAttribute(keyval);
        return predefined != null ? predefined : call("getAttr", session -> attributes.get(keyval));
    }

    /** Removes an attribute. */
    public final void deleteAttr(int keyval) throws MPIException {
        run("deleteAttr", session -> attributes.delete(keyval));
    }

    /** Sends a message, and returns once the buffer may be changed. It may wait for the receiver. */
    public final void send(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        if (!ImmediatePath.send(contextOrNull(), dest, tag, buf, Buffers.plain(buf, count, type, Buffers.READ))) {
            PointToPointCalls.send(this, "send", SendMode.STANDARD, buf, count, type, dest, tag);
        }
    }

    /** Sends a message, and returns only once the receiver has begun to receive it. */
    public final void sSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        PointToPointCalls.send(this, "sSend", SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    /** Sends a copy of a message without waiting. It needs room from {@link MPI#attachBuffer}. */
    public final void bSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        PointToPointCalls.send(this, "bSend", SendMode.BUFFERED, buf, count, type, dest, tag);
    }

    /** Sends a message whose receive is known to be posted. Here it is the same as {@link #send}. */
    public final void rSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        PointToPointCalls.send(this, "rSend", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /**
     * Receives a message of at most {@code count} elements. The source may be {@link MPI#ANY_SOURCE} and the tag
     * {@link MPI#ANY_TAG}. The rest of the buffer is left alone.
     */
    public final Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag) throws MPIException {
        long found = ImmediatePath.receive(
                contextOrNull(), source, tag, buf, Buffers.plain(buf, count, type, Buffers.WRITTEN));
        return found >= 0
                ? new Status(source, found)
                : PointToPointCalls.recv(this, "recv", buf, count, type, source, tag);
    }

    /** Sends one message and receives another at the same time, so that a ring of such calls cannot deadlock. */
    public final Status sendRecv(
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
        return PointToPointCalls.sendRecv(
                this, sendBuf, sendCount, sendType, dest, sendTag, recvBuf, recvCount, recvType, source, recvTag);
    }

    /** {@link #sendRecv} with one buffer: what arrives replaces what was sent. */
    public final Status sendRecvReplace(
            @Nullable Object buf, int count, Datatype type, int dest, int sendTag, int source, int recvTag)
            throws MPIException {
        return PointToPointCalls.sendRecv(this, buf, count, type, dest, sendTag, buf, count, type, source, recvTag);
    }

    /** Starts a {@link #send}. */
    public final Request iSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return ImmediatePath.send(contextOrNull(), dest, tag, buf, Buffers.plain(buf, count, type, Buffers.READ))
                ? new Request(errors, "iSend", Operation.DONE, null)
                : PointToPointCalls.iSend(this, "iSend", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return iSend((Object) buf, count, type, dest, tag);
    }

    /** Starts a {@link #sSend}. */
    public final Request isSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return PointToPointCalls.iSend(this, "isSend", SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request isSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return isSend((Object) buf, count, type, dest, tag);
    }

    /** Starts a {@link #bSend}. */
    public final Request ibSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return PointToPointCalls.iSend(this, "ibSend", SendMode.BUFFERED, buf, count, type, dest, tag);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request ibSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return ibSend((Object) buf, count, type, dest, tag);
    }

    /** Starts a {@link #rSend}. */
    public final Request irSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return PointToPointCalls.iSend(this, "irSend", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request irSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return irSend((Object) buf, count, type, dest, tag);
    }

    /** Starts a {@link #recv}. */
    public final Request iRecv(@Nullable Object buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        ImmediatePath.Preposted receive =
                ImmediatePath.post(contextOrNull(), source, tag, buf, Buffers.plain(buf, count, type, Buffers.WRITTEN));
        if (receive == null) {
            return PointToPointCalls.iRecv(this, buf, count, type, source, tag);
        }
        Request request = new Request(errors, "iRecv", null, null);
        request.preposted = receive;
        return request;
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iRecv(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        return iRecv((Object) buf, count, type, source, tag);
    }

    /** Prepares a {@link #send} that can be started many times. */
    public final Prequest sendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return PointToPointCalls.sendInit(this, "sendInit", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, with the signature that Open MPI has. */
    public final Prequest sendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return sendInit((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #sSend} that can be started many times. */
    public final Prequest sSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return PointToPointCalls.sendInit(this, "sSendInit", SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    /** The same, with the signature that Open MPI has. */
    public final Prequest sSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return sSendInit((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #bSend} that can be started many times. */
    public final Prequest bSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return PointToPointCalls.sendInit(this, "bSendInit", SendMode.BUFFERED, buf, count, type, dest, tag);
    }

    /** The same, with the signature that Open MPI has. */
    public final Prequest bSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return bSendInit((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #rSend} that can be started many times. */
    public final Prequest rSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return PointToPointCalls.sendInit(this, "rSendInit", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, with the signature that Open MPI has. */
    public final Prequest rSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return rSendInit((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #recv} that can be started many times. */
    public final Prequest recvInit(@Nullable Object buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        return PointToPointCalls.recvInit(this, buf, count, type, source, tag);
    }

    /** The same, with the signature that Open MPI has. */
    public final Prequest recvInit(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        return recvInit((Object) buf, count, type, source, tag);
    }

    /** Waits for a matching message, and describes it without receiving it. */
    public final Status probe(int source, int tag) throws MPIException {
        return Objects.requireNonNull(PointToPointCalls.probe(this, "probe", source, tag, true, null));
    }

    /** Describes a matching message if one has arrived; otherwise returns null. */
    public final @Nullable Status iProbe(int source, int tag) throws MPIException {
        return PointToPointCalls.probe(this, "iProbe", source, tag, false, null);
    }

    /**
     * Sends a serialisable value, or null, as one message for {@link #recvObject}. If it cannot be serialised, the call
     * fails and nothing is sent. Open MPI lacks the calls on objects.
     */
    public final void sendObject(@Nullable Object value, int dest, int tag) throws MPIException {
        new ObjectCalls(this, "sendObject").send(value, dest, tag);
    }

    /**
     * Receives a value of this class from {@link #sendObject}, whatever its size; null from {@link MPI#PROC_NULL}. The
     * JVM's serial filter applies.
     */
    public final <T> @Nullable T recvObject(Class<T> type, int source, int tag) throws MPIException {
        return recvObject(type, source, tag, new Status());
    }

    /** The same, and notes in {@code status} who sent it with which tag. */
    public final <T> @Nullable T recvObject(Class<T> type, int source, int tag, Status status) throws MPIException {
        return new ObjectCalls(this, "recvObject").recv(type, source, tag, status);
    }

    /**
     * Returns the root's value on every rank; the others' are ignored. In all collectives on objects a rank gets its own
     * value back as it is, and a value that cannot be serialised fails the call on every rank.
     */
    public final <T> @Nullable T bcastObject(@Nullable T value, int root) throws MPIException {
        return new ObjectCalls(this, "bcastObject").bcast(value, root);
    }

    /** Returns all ranks' values in rank order at the root, and an empty list elsewhere. */
    public final <T extends @Nullable Object> List<T> gatherObject(T value, int root) throws MPIException {
        return new ObjectCalls(this, "gatherObject").gather(value, root);
    }

    /** Returns all ranks' values in rank order on every rank. */
    public final <T extends @Nullable Object> List<T> allGatherObject(T value) throws MPIException {
        return new ObjectCalls(this, "allGatherObject").allGather(value);
    }

    /** Returns to rank i the value at index i of the root's list. The others' lists are ignored. */
    public final <T> @Nullable T scatterObject(@Nullable List<? extends @Nullable T> values, int root)
            throws MPIException {
        return new ObjectCalls(this, "scatterObject").scatter(values, root);
    }

    /** Writes elements without their gaps into an array, to be sent as {@link MPI#PACKED}; returns the next position. */
    public final int pack(@Nullable Object inBuf, int inCount, Datatype type, byte[] outBuf, int position)
            throws MPIException {
        return repack(inBuf, inCount, type, outBuf, position, false);
    }

    /** Reads elements that {@link #pack} wrote, and returns the next position. */
    public final int unpack(byte[] inBuf, int position, @Nullable Object outBuf, int outCount, Datatype type)
            throws MPIException {
        return repack(outBuf, outCount, type, inBuf, position, true);
    }

    /** The bytes that {@link #pack} needs. */
    public final int packSize(int inCount, Datatype type) throws MPIException {
        return call("packSize", session -> Buffers.present(type).packedSize(inCount));
    }

    /** Returns once every rank has called it. */
    public final void barrier() throws MPIException {
        if (!ImmediateCalls.barrier(communicator)) {
            CollectiveCall.on(this).await("barrier", CollectiveKind.BARRIER);
        }
    }

    /** Starts {@link #barrier()}. */
    public final Request iBarrier() throws MPIException {
        return CollectiveCall.on(this).request("iBarrier", CollectiveKind.BARRIER);
    }

    /** Copies the root's buffer to every other rank. */
    public final void bcast(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        if (!ImmediateCalls.bcast(communicator, buf, count, type, root)) {
            from(buf, count, type).into(buf, count, type).await("bcast", CollectiveKind.BCAST, root);
        }
    }

    /** Starts {@link #bcast(Object, int, Datatype, int)}. */
    public final Request iBcast(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        return from(buf, count, type).into(buf, count, type).request("iBcast", CollectiveKind.BCAST, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iBcast(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        return iBcast((Object) buf, count, type, root);
    }

    /** Collects a block from each rank at the root, in rank order. The receive count is that of one block. */
    public final void gather(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType).await("gather", CollectiveKind.GATHER, root);
    }

    /** Starts {@link #gather(Object, int, Datatype, Object, int, Datatype, int)}. */
    public final Request iGather(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        return blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .request("iGather", CollectiveKind.GATHER, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iGather(
            @Nullable Buffer sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        return iGather((Object) sendBuf, sendCount, sendType, (Object) recvBuf, recvCount, recvType, root);
    }

    /** Gathers in place: the root's own block is already where it belongs; the others send from index 0. */
    public final void gather(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        from(null, count, type).into(buf, count, type).await("gather", CollectiveKind.GATHER, root);
    }

    /** Starts {@link #gather(Object, int, Datatype, int)}. */
    public final Request iGather(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        return from(null, count, type).into(buf, count, type).request("iGather", CollectiveKind.GATHER, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iGather(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        return iGather((Object) buf, count, type, root);
    }

    /** Collects blocks of different sizes at the root. Displacements count extents of the receive type. */
    public final void gatherv(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType,
            int root)
            throws MPIException {
        from(sendBuf, sendCount, sendType)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .await("gatherv", CollectiveKind.GATHERV, root);
    }

    /** Starts {@link #gatherv(Object, int, Datatype, Object, int[], int[], Datatype, int)}. */
    public final Request iGatherv(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType,
            int root)
            throws MPIException {
        return from(sendBuf, sendCount, sendType)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .request("iGatherv", CollectiveKind.GATHERV, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iGatherv(
            @Nullable Buffer sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType,
            int root)
            throws MPIException {
        return iGatherv(
                (Object) sendBuf, sendCount, sendType, (Object) recvBuf, recvCounts, recvDispls, recvType, root);
    }

    /** The root's side of a gatherv in place: its own block is already where it belongs. */
    public final void gatherv(@Nullable Object recvBuf, int[] recvCounts, int[] recvDispls, Datatype recvType, int root)
            throws MPIException {
        CollectiveCall.on(this)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .await("gatherv", CollectiveKind.GATHERV, root);
    }

    /** Starts {@link #gatherv(Object, int[], int[], Datatype, int)}. */
    public final Request iGatherv(
            @Nullable Object recvBuf, int[] recvCounts, int[] recvDispls, Datatype recvType, int root)
            throws MPIException {
        return CollectiveCall.on(this)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .request("iGatherv", CollectiveKind.GATHERV, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iGatherv(
            @Nullable Buffer recvBuf, int[] recvCounts, int[] recvDispls, Datatype recvType, int root)
            throws MPIException {
        return iGatherv((Object) recvBuf, recvCounts, recvDispls, recvType, root);
    }

    /** The other ranks' side of a gatherv. */
    public final void gatherv(@Nullable Object sendBuf, int sendCount, Datatype sendType, int root)
            throws MPIException {
        from(sendBuf, sendCount, sendType).await("gatherv", CollectiveKind.GATHERV, root);
    }

    /** Starts {@link #gatherv(Object, int, Datatype, int)}. */
    public final Request iGatherv(@Nullable Object sendBuf, int sendCount, Datatype sendType, int root)
            throws MPIException {
        return from(sendBuf, sendCount, sendType).request("iGatherv", CollectiveKind.GATHERV, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iGatherv(@Nullable Buffer sendBuf, int sendCount, Datatype sendType, int root)
            throws MPIException {
        return iGatherv((Object) sendBuf, sendCount, sendType, root);
    }

    /** Hands each rank one block of the root's buffer, in rank order. The send count is that of one block. */
    public final void scatter(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .await("scatter", CollectiveKind.SCATTER, root);
    }

    /** Starts {@link #scatter(Object, int, Datatype, Object, int, Datatype, int)}. */
    public final Request iScatter(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        return blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .request("iScatter", CollectiveKind.SCATTER, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iScatter(
            @Nullable Buffer sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        return iScatter((Object) sendBuf, sendCount, sendType, (Object) recvBuf, recvCount, recvType, root);
    }

    /** Scatters in place: the root's own block stays where it is; the others receive at index 0. */
    public final void scatter(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        from(buf, count, type).into(null, count, type).await("scatter", CollectiveKind.SCATTER, root);
    }

    /** Starts {@link #scatter(Object, int, Datatype, int)}. */
    public final Request iScatter(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        return from(buf, count, type).into(null, count, type).request("iScatter", CollectiveKind.SCATTER, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iScatter(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        return iScatter((Object) buf, count, type, root);
    }

    /** Hands each rank a block of its own size. Displacements count extents of the send type. */
    public final void scatterv(
            @Nullable Object sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        from(sendBuf, sendCounts, sendDispls, sendType)
                .into(recvBuf, recvCount, recvType)
                .await("scatterv", CollectiveKind.SCATTERV, root);
    }

    /** Starts {@link #scatterv(Object, int[], int[], Datatype, Object, int, Datatype, int)}. */
    public final Request iScatterv(
            @Nullable Object sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        return from(sendBuf, sendCounts, sendDispls, sendType)
                .into(recvBuf, recvCount, recvType)
                .request("iScatterv", CollectiveKind.SCATTERV, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iScatterv(
            @Nullable Buffer sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int recvCount,
            Datatype recvType,
            int root)
            throws MPIException {
        return iScatterv(
                (Object) sendBuf, sendCounts, sendDispls, sendType, (Object) recvBuf, recvCount, recvType, root);
    }

    /** The root's side of a scatterv in place: its own block stays where it is. */
    public final void scatterv(
            @Nullable Object sendBuf, int[] sendCounts, int[] sendDispls, Datatype sendType, int root)
            throws MPIException {
        from(sendBuf, sendCounts, sendDispls, sendType).await("scatterv", CollectiveKind.SCATTERV, root);
    }

    /** Starts {@link #scatterv(Object, int[], int[], Datatype, int)}. */
    public final Request iScatterv(
            @Nullable Object sendBuf, int[] sendCounts, int[] sendDispls, Datatype sendType, int root)
            throws MPIException {
        return from(sendBuf, sendCounts, sendDispls, sendType).request("iScatterv", CollectiveKind.SCATTERV, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iScatterv(
            @Nullable Buffer sendBuf, int[] sendCounts, int[] sendDispls, Datatype sendType, int root)
            throws MPIException {
        return iScatterv((Object) sendBuf, sendCounts, sendDispls, sendType, root);
    }

    /** The other ranks' side of a scatterv. */
    public final void scatterv(@Nullable Object recvBuf, int recvCount, Datatype recvType, int root)
            throws MPIException {
        CollectiveCall.on(this).into(recvBuf, recvCount, recvType).await("scatterv", CollectiveKind.SCATTERV, root);
    }

    /** Starts {@link #scatterv(Object, int, Datatype, int)}. */
    public final Request iScatterv(@Nullable Object recvBuf, int recvCount, Datatype recvType, int root)
            throws MPIException {
        return CollectiveCall.on(this)
                .into(recvBuf, recvCount, recvType)
                .request("iScatterv", CollectiveKind.SCATTERV, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iScatterv(@Nullable Buffer recvBuf, int recvCount, Datatype recvType, int root)
            throws MPIException {
        return iScatterv((Object) recvBuf, recvCount, recvType, root);
    }

    /** Gives every rank the blocks of all, in rank order. The receive count is that of one block. */
    public final void allGather(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        if (sendCount != recvCount
                || !Objects.equals(sendType, recvType)
                || !ImmediateCalls.exchange(
                        communicator, CollectiveKind.ALLGATHER, sendBuf, recvBuf, recvCount, recvType)) {
            blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                    .await("allGather", CollectiveKind.ALLGATHER);
        }
    }

    /** Starts {@link #allGather(Object, int, Datatype, Object, int, Datatype)}. */
    public final Request iAllGather(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        return blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .request("iAllGather", CollectiveKind.ALLGATHER);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iAllGather(
            @Nullable Buffer sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        return iAllGather((Object) sendBuf, sendCount, sendType, (Object) recvBuf, recvCount, recvType);
    }

    /** Gathers to all in place: each rank's own block is already where it belongs. */
    public final void allGather(@Nullable Object buf, int count, Datatype type) throws MPIException {
        CollectiveCall.on(this).into(buf, count, type).await("allGather", CollectiveKind.ALLGATHER);
    }

    /** Starts {@link #allGather(Object, int, Datatype)}. */
    public final Request iAllGather(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return CollectiveCall.on(this).into(buf, count, type).request("iAllGather", CollectiveKind.ALLGATHER);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iAllGather(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iAllGather((Object) buf, count, type);
    }

    /** Gives every rank the blocks of all, which differ in size. Displacements count extents of the type. */
    public final void allGatherv(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        from(sendBuf, sendCount, sendType)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .await("allGatherv", CollectiveKind.ALLGATHERV);
    }

    /** Starts {@link #allGatherv(Object, int, Datatype, Object, int[], int[], Datatype)}. */
    public final Request iAllGatherv(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        return from(sendBuf, sendCount, sendType)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .request("iAllGatherv", CollectiveKind.ALLGATHERV);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iAllGatherv(
            @Nullable Buffer sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        return iAllGatherv((Object) sendBuf, sendCount, sendType, (Object) recvBuf, recvCounts, recvDispls, recvType);
    }

    /** An allGatherv in place: each rank's own block is already where it belongs. */
    public final void allGatherv(@Nullable Object recvBuf, int[] recvCounts, int[] recvDispls, Datatype recvType)
            throws MPIException {
        CollectiveCall.on(this)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .await("allGatherv", CollectiveKind.ALLGATHERV);
    }

    /** Starts {@link #allGatherv(Object, int[], int[], Datatype)}. */
    public final Request iAllGatherv(@Nullable Object recvBuf, int[] recvCounts, int[] recvDispls, Datatype recvType)
            throws MPIException {
        return CollectiveCall.on(this)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .request("iAllGatherv", CollectiveKind.ALLGATHERV);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iAllGatherv(@Nullable Buffer recvBuf, int[] recvCounts, int[] recvDispls, Datatype recvType)
            throws MPIException {
        return iAllGatherv((Object) recvBuf, recvCounts, recvDispls, recvType);
    }

    /** Sends block j of rank i to block i of rank j. The counts are those of one block. */
    public final void allToAll(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        if (sendCount != recvCount
                || !Objects.equals(sendType, recvType)
                || !ImmediateCalls.exchange(
                        communicator, CollectiveKind.ALLTOALL, sendBuf, recvBuf, recvCount, recvType)) {
            blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                    .await("allToAll", CollectiveKind.ALLTOALL);
        }
    }

    /** Starts {@link #allToAll(Object, int, Datatype, Object, int, Datatype)}. */
    public final Request iAllToAll(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        return blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .request("iAllToAll", CollectiveKind.ALLTOALL);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iAllToAll(
            @Nullable Buffer sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        return iAllToAll((Object) sendBuf, sendCount, sendType, (Object) recvBuf, recvCount, recvType);
    }

    /** An allToAll of blocks that differ in size. Displacements count extents of the types. */
    public final void allToAllv(
            @Nullable Object sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        from(sendBuf, sendCounts, sendDispls, sendType)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .await("allToAllv", CollectiveKind.ALLTOALLV);
    }

    /** Starts {@link #allToAllv(Object, int[], int[], Datatype, Object, int[], int[], Datatype)}. */
    public final Request iAllToAllv(
            @Nullable Object sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        return from(sendBuf, sendCounts, sendDispls, sendType)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .request("iAllToAllv", CollectiveKind.ALLTOALLV);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iAllToAllv(
            @Nullable Buffer sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        return iAllToAllv(
                (Object) sendBuf, sendCounts, sendDispls, sendType, (Object) recvBuf, recvCounts, recvDispls, recvType);
    }

    /** An allToAll with a datatype for each block. Displacements count bytes. */
    public final void allToAllw(
            @Nullable Object sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype[] sendTypes,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype[] recvTypes)
            throws MPIException {
        CollectiveCall.on(this)
                .from(sendBuf, sendCounts, sendDispls, sendTypes)
                .into(recvBuf, recvCounts, recvDispls, recvTypes)
                .await("allToAllw", CollectiveKind.ALLTOALLV);
    }

    /** The same, with the signature that Open MPI 4.1 has. */
    public final void allToAllw(
            @Nullable Buffer sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype[] sendTypes,
            @Nullable Buffer recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype[] recvTypes)
            throws MPIException {
        allToAllw(
                (Object) sendBuf,
                sendCounts,
                sendDispls,
                sendTypes,
                (Object) recvBuf,
                recvCounts,
                recvDispls,
                recvTypes);
    }

    /** Starts {@link #allToAllw(Object, int[], int[], Datatype[], Object, int[], int[], Datatype[])}. */
    public final Request iAllToAllw(
            @Nullable Object sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype[] sendTypes,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype[] recvTypes)
            throws MPIException {
        return CollectiveCall.on(this)
                .from(sendBuf, sendCounts, sendDispls, sendTypes)
                .into(recvBuf, recvCounts, recvDispls, recvTypes)
                .request("iAllToAllw", CollectiveKind.ALLTOALLV);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iAllToAllw(
            @Nullable Buffer sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype[] sendTypes,
            @Nullable Buffer recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype[] recvTypes)
            throws MPIException {
        return iAllToAllw(
                (Object) sendBuf,
                sendCounts,
                sendDispls,
                sendTypes,
                (Object) recvBuf,
                recvCounts,
                recvDispls,
                recvTypes);
    }

    /** Combines all ranks' vectors, element by element, and leaves the result at the root. */
    public final void reduce(
            @Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        if (root < 0 || !ImmediateCalls.reduce(communicator, sendBuf, recvBuf, count, type, op, root)) {
            reducing(sendBuf, recvBuf, count, type, op).await("reduce", CollectiveKind.REDUCE, root);
        }
    }

    /** Starts {@link #reduce(Object, Object, int, Datatype, Op, int)}. */
    public final Request iReduce(
            @Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        return reducing(sendBuf, recvBuf, count, type, op).request("iReduce", CollectiveKind.REDUCE, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iReduce(
            @Nullable Buffer sendBuf, @Nullable Buffer recvBuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        return iReduce((Object) sendBuf, (Object) recvBuf, count, type, op, root);
    }

    /** Reduces in place: the result replaces the root's vector. */
    public final void reduce(@Nullable Object buf, int count, Datatype type, Op op, int root) throws MPIException {
        if (root < 0 || !ImmediateCalls.reduce(communicator, null, buf, count, type, op, root)) {
            reducing(null, buf, count, type, op).await("reduce", CollectiveKind.REDUCE, root);
        }
    }

    /** Starts {@link #reduce(Object, int, Datatype, Op, int)}. */
    public final Request iReduce(@Nullable Object buf, int count, Datatype type, Op op, int root) throws MPIException {
        return reducing(null, buf, count, type, op).request("iReduce", CollectiveKind.REDUCE, root);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iReduce(@Nullable Buffer buf, int count, Datatype type, Op op, int root) throws MPIException {
        return iReduce((Object) buf, count, type, op, root);
    }

    /** Combines all ranks' vectors, element by element, and gives every rank the same result. */
    public final void allReduce(@Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op)
            throws MPIException {
        if (!ImmediateCalls.reduce(communicator, sendBuf, recvBuf, count, type, op, -1)) {
            reducing(sendBuf, recvBuf, count, type, op).await("allReduce", CollectiveKind.ALLREDUCE);
        }
    }

    /** Starts {@link #allReduce(Object, Object, int, Datatype, Op)}. */
    public final Request iAllReduce(@Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op)
            throws MPIException {
        return reducing(sendBuf, recvBuf, count, type, op).request("iAllReduce", CollectiveKind.ALLREDUCE);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iAllReduce(@Nullable Buffer sendBuf, @Nullable Buffer recvBuf, int count, Datatype type, Op op)
            throws MPIException {
        return iAllReduce((Object) sendBuf, (Object) recvBuf, count, type, op);
    }

    /** Reduces to all in place: the result replaces each rank's vector. */
    public final void allReduce(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        if (!ImmediateCalls.reduce(communicator, null, buf, count, type, op, -1)) {
            reducing(null, buf, count, type, op).await("allReduce", CollectiveKind.ALLREDUCE);
        }
    }

    /** Starts {@link #allReduce(Object, int, Datatype, Op)}. */
    public final Request iAllReduce(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        return reducing(null, buf, count, type, op).request("iAllReduce", CollectiveKind.ALLREDUCE);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iAllReduce(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return iAllReduce((Object) buf, count, type, op);
    }

    /** Combines all ranks' vectors, and hands rank i the next {@code recvCounts[i]} elements of the result. */
    public final void reduceScatter(
            @Nullable Object sendBuf, @Nullable Object recvBuf, int[] recvCounts, Datatype type, Op op)
            throws MPIException {
        CollectiveCall.on(this)
                .reducing(sendBuf, recvBuf, recvCounts, type, op)
                .await("reduceScatter", CollectiveKind.REDUCE_SCATTER);
    }

    /** Starts {@link #reduceScatter(Object, Object, int[], Datatype, Op)}. */
    public final Request iReduceScatter(
            @Nullable Object sendBuf, @Nullable Object recvBuf, int[] recvCounts, Datatype type, Op op)
            throws MPIException {
        return CollectiveCall.on(this)
                .reducing(sendBuf, recvBuf, recvCounts, type, op)
                .request("iReduceScatter", CollectiveKind.REDUCE_SCATTER);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iReduceScatter(
            @Nullable Buffer sendBuf, @Nullable Buffer recvBuf, int[] recvCounts, Datatype type, Op op)
            throws MPIException {
        return iReduceScatter((Object) sendBuf, (Object) recvBuf, recvCounts, type, op);
    }

    /** A reduceScatter in place: takes the whole vector, and leaves the rank's part at index 0. */
    public final void reduceScatter(@Nullable Object buf, int[] counts, Datatype type, Op op) throws MPIException {
        CollectiveCall.on(this)
                .reducing(null, buf, counts, type, op)
                .await("reduceScatter", CollectiveKind.REDUCE_SCATTER);
    }

    /** Starts {@link #reduceScatter(Object, int[], Datatype, Op)}. */
    public final Request iReduceScatter(@Nullable Object buf, int[] counts, Datatype type, Op op) throws MPIException {
        return CollectiveCall.on(this)
                .reducing(null, buf, counts, type, op)
                .request("iReduceScatter", CollectiveKind.REDUCE_SCATTER);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iReduceScatter(@Nullable Buffer buf, int[] counts, Datatype type, Op op) throws MPIException {
        return iReduceScatter((Object) buf, counts, type, op);
    }

    /** Combines all ranks' vectors, and hands each rank an equal part of the result. */
    public final void reduceScatterBlock(
            @Nullable Object sendBuf, @Nullable Object recvBuf, int recvCount, Datatype type, Op op)
            throws MPIException {
        reducing(sendBuf, recvBuf, recvCount, type, op).await("reduceScatterBlock", CollectiveKind.REDUCE_SCATTER);
    }

    /** Starts {@link #reduceScatterBlock(Object, Object, int, Datatype, Op)}. */
    public final Request iReduceScatterBlock(
            @Nullable Object sendBuf, @Nullable Object recvBuf, int recvCount, Datatype type, Op op)
            throws MPIException {
        return reducing(sendBuf, recvBuf, recvCount, type, op)
                .request("iReduceScatterBlock", CollectiveKind.REDUCE_SCATTER);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iReduceScatterBlock(
            @Nullable Buffer sendBuf, @Nullable Buffer recvBuf, int recvCount, Datatype type, Op op)
            throws MPIException {
        return iReduceScatterBlock((Object) sendBuf, (Object) recvBuf, recvCount, type, op);
    }

    /** A reduceScatterBlock in place: takes the whole vector, and leaves the rank's part at index 0. */
    public final void reduceScatterBlock(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        reducing(null, buf, count, type, op).await("reduceScatterBlock", CollectiveKind.REDUCE_SCATTER);
    }

    /** Starts {@link #reduceScatterBlock(Object, int, Datatype, Op)}. */
    public final Request iReduceScatterBlock(@Nullable Object buf, int count, Datatype type, Op op)
            throws MPIException {
        return reducing(null, buf, count, type, op).request("iReduceScatterBlock", CollectiveKind.REDUCE_SCATTER);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iReduceScatterBlock(@Nullable Buffer buf, int count, Datatype type, Op op)
            throws MPIException {
        return iReduceScatterBlock((Object) buf, count, type, op);
    }

    /** Sends one block to all neighbours in the topology, and receives a block from each. */
    public final void neighborAllGather(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .await("neighborAllGather", CollectiveKind.NEIGHBOR_ALLGATHER);
    }

    /** Starts {@link #neighborAllGather(Object, int, Datatype, Object, int, Datatype)}. */
    public final Request iNeighborAllGather(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        return blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .request("iNeighborAllGather", CollectiveKind.NEIGHBOR_ALLGATHER);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iNeighborAllGather(
            @Nullable Buffer sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        return iNeighborAllGather((Object) sendBuf, sendCount, sendType, (Object) recvBuf, recvCount, recvType);
    }

    /** A neighborAllGather of blocks that differ in size. */
    public final void neighborAllGatherv(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        from(sendBuf, sendCount, sendType)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .await("neighborAllGatherv", CollectiveKind.NEIGHBOR_ALLGATHER);
    }

    /** Starts {@link #neighborAllGatherv(Object, int, Datatype, Object, int[], int[], Datatype)}. */
    public final Request iNeighborAllGatherv(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        return from(sendBuf, sendCount, sendType)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .request("iNeighborAllGatherv", CollectiveKind.NEIGHBOR_ALLGATHER);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iNeighborAllGatherv(
            @Nullable Buffer sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        return iNeighborAllGatherv(
                (Object) sendBuf, sendCount, sendType, (Object) recvBuf, recvCounts, recvDispls, recvType);
    }

    /** Sends each neighbour in the topology a block of its own, and receives a block from each. */
    public final void neighborAllToAll(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .await("neighborAllToAll", CollectiveKind.NEIGHBOR_ALLTOALL);
    }

    /** Starts {@link #neighborAllToAll(Object, int, Datatype, Object, int, Datatype)}. */
    public final Request iNeighborAllToAll(
            @Nullable Object sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Object recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        return blocks(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .request("iNeighborAllToAll", CollectiveKind.NEIGHBOR_ALLTOALL);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iNeighborAllToAll(
            @Nullable Buffer sendBuf,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int recvCount,
            Datatype recvType)
            throws MPIException {
        return iNeighborAllToAll((Object) sendBuf, sendCount, sendType, (Object) recvBuf, recvCount, recvType);
    }

    /** A neighborAllToAll of blocks that differ in size. */
    public final void neighborAllToAllv(
            @Nullable Object sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        from(sendBuf, sendCounts, sendDispls, sendType)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .await("neighborAllToAllv", CollectiveKind.NEIGHBOR_ALLTOALL);
    }

    /** Starts {@link #neighborAllToAllv(Object, int[], int[], Datatype, Object, int[], int[], Datatype)}. */
    public final Request iNeighborAllToAllv(
            @Nullable Object sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype sendType,
            @Nullable Object recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        return from(sendBuf, sendCounts, sendDispls, sendType)
                .into(recvBuf, recvCounts, recvDispls, recvType)
                .request("iNeighborAllToAllv", CollectiveKind.NEIGHBOR_ALLTOALL);
    }

    /** The same, with the signature that Open MPI has. */
    public final Request iNeighborAllToAllv(
            @Nullable Buffer sendBuf,
            int[] sendCounts,
            int[] sendDispls,
            Datatype sendType,
            @Nullable Buffer recvBuf,
            int[] recvCounts,
            int[] recvDispls,
            Datatype recvType)
            throws MPIException {
        return iNeighborAllToAllv(
                (Object) sendBuf, sendCounts, sendDispls, sendType, (Object) recvBuf, recvCounts, recvDispls, recvType);
    }

    /** Combines two vectors of this process, element by element: {@code inOutBuf = inBuf op inOutBuf}. */
    public static void reduceLocal(@Nullable Object inBuf, @Nullable Object inOutBuf, int count, Datatype type, Op op)
            throws MPIException {
        CollectiveCall.reduceLocal(inBuf, inOutBuf, count, type, op);
    }

    final void open(Communicator opened, String predefinedName) {
        communicator = opened;
        name = predefinedName;
    }

    final Communicator communicator() {
        if (communicator == null) {
            throw ErrorClass.COMM.error(
                    isNull() ? "it has been freed, or this rank was left out of it" : "its iDup has not completed yet");
        }
        return communicator;
    }

    /** Null for a null communicator. */
    final @Nullable Context contextOrNull() {
        Communicator current = communicator;
        return current == null ? null : current.context;
    }

    final Context context() {
        return communicator().context;
    }

    /** The checks of a call that only reads what never changes, and so needs no lock. */
    final Communicator valid(String call) {
        Library.session();
        try {
            return communicator();
        } catch (RondoException e) {
            throw raise(call, e);
        }
    }

    /** Runs a call under the lock and the error handler. Not for calls that must allocate nothing. */
    final <T extends @Nullable Object> T call(String call, Function<Session, T> body) {
        valid(call);
        return callEvenIfFreed(call, body);
    }

    /** The same for requests and messages, which outlive their communicator. */
    final <T extends @Nullable Object> T callEvenIfFreed(String call, Function<Session, T> body) {
        Session session = Library.enter();
        try {
            return body.apply(session);
        } catch (RondoException e) {
            throw raise(call, e);
        } finally {
            session.exit();
        }
    }

    final void run(String call, Consumer<Session> body) {
        call(call, session -> {
            body.accept(session);
            return this;
        });
    }

    /** Gives a failure to the handler, or to COMM_WORLD's for want of a communicator; the caller throws the result. */
    final MPIException raise(String call, RondoException failure) {
        Comm owner = isNull() && failure.errorClass == ErrorClass.COMM ? MPI.COMM_WORLD : this;
        return owner.errhandler.handle(call + " on " + label(), failure);
    }

    /** Fills in a new communicator, which stays null if this rank is left out. */
    final <T extends Comm> T derive(T result, String call, Function<Communicator, @Nullable Communicator> how) {
        Comm child = result;
        run(call, session -> child.communicator = how.apply(communicator()));
        child.errhandler = errhandler;
        return result;
    }

    final <T extends Comm> T duplicate(T result, String call, @Nullable Info info, boolean wait) {
        Comm twin = result;
        twin.errhandler = errhandler;
        run(call, session -> {
            twin.hints = info == null ? hints : merged(Map.of(), info);
            twin.attributes = attributes.copy();
            Operation duplication = Duplication.start(communicator(), duplicate -> twin.communicator = duplicate);
            if (wait) {
                session.finish(duplication, call);
            } else {
                twin.creation = session.request(this, call, duplication);
            }
        });
        return result;
    }

    // These begin a collective.

    final CollectiveCall reducing(@Nullable Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op) {
        return CollectiveCall.on(this).reducing(sendBuf, recvBuf, count, type, op);
    }

    private CollectiveCall blocks(
            @Nullable Object in, int inCount, Datatype inType, @Nullable Object out, int outCount, Datatype outType) {
        return from(in, inCount, inType).into(out, outCount, outType);
    }

    private CollectiveCall from(@Nullable Object buf, int count, Datatype type) {
        return CollectiveCall.on(this).from(buf, count, type);
    }

    private CollectiveCall from(@Nullable Object buf, int[] counts, int[] displacements, Datatype type) {
        return CollectiveCall.on(this).from(buf, counts, displacements, type);
    }

    private int repack(@Nullable Object buf, int count, Datatype type, byte[] array, int position, boolean unpack) {
        String call = unpack ? "unpack" : "pack";
        return call(call, session -> {
            session.buffers.blocking = true;
            Payload data = session.buffers.values(buf, unpack, count, type);
            if (position < 0) {
                throw ErrorClass.ARG.error("the position %d is negative", position);
            } else if (data.bytes() > array.length - (long) position) {
                throw ErrorClass.TRUNCATE.error(
                        "%d bytes at position %d run past the end of a byte[%d]", data.bytes(), position, array.length);
            }
            Payload packed = Payload.of(Memory.of(array).slice(position, data.bytes()));
            session.finish(unpack ? session.p2p.copy(packed, data) : session.p2p.copy(data, packed), call);
            return position + (int) packed.bytes();
        });
    }

    @SuppressWarnings("ReferenceEquality")
    private void checkNotPredefined() {
        if (this == MPI.COMM_WORLD || this == MPI.COMM_SELF) {
            throw ErrorClass.COMM.error("a predefined communicator cannot be freed");
        }
    }

    private String label() {
        Communicator current = communicator;
        if (current == null) {
            return name.isEmpty() ? "a null communicator" : name;
        }
        return (name.isEmpty() ? "a communicator" : name) + " (rank " + current.rank + " of "
                + current.local().size() + ")";
    }

    static Map<String, String> merged(Map<String, String> earlier, Info added) {
        Map<String, String> all = new LinkedHashMap<>(earlier);
        if (!added.isNull()) {
            all.putAll(added.entries());
        }
        return all;
    }
}

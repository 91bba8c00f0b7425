package io.rondo.mpj;

import java.io.ByteArrayInputStream;
import java.lang.reflect.Array;
import mpi.Internal;
import mpjbuf.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * A communicator: a set of ranks, and a space in which their messages match only each other.
 *
 * <p>A buffer is a one-dimensional array of the datatype's base type, or for {@link MPI#OBJECT} any array of references.
 * An offset is an index into it, and a count is a number of items of the datatype. The count of a receive may be larger
 * than the array, as long as the message is not.
 */
public class Comm implements Cloneable {
    /** The predefined communicators get a new one at each Init. */
    mpi.Comm core;

    private Errhandler errhandler = MPI.ERRORS_RETURN;

    Comm(mpi.Comm core) {
        this.core = core;
    }

    /** The caller's rank; on an intercommunicator, within its own group. */
    public int Rank() throws MPIException {
        return core.getRank();
    }

    /** The number of ranks; on an intercommunicator, of the caller's own group. */
    public int Size() throws MPIException {
        return core.getSize();
    }

    /** The members; on an intercommunicator, the caller's own group. */
    public Group Group() throws MPIException {
        return new Group(core.getGroup());
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int Compare(Comm comm1, Comm comm2) throws MPIException {
        return CoreNumbers.fromComparison(mpi.Comm.compare(comm1.core, comm2.core));
    }

    public boolean Test_inter() throws MPIException {
        return core.isInter();
    }

    /** Returns {@link MPI#CART}, {@link MPI#GRAPH} or {@link MPI#UNDEFINED}. */
    public int Topo_test() throws MPIException {
        return MPI.UNDEFINED;
    }

    /** A communicator with the same members and topology, whose messages are separate. Collective. */
    @Override
    public Object clone() throws MPIException {
        return new Comm(core.dup());
    }

    /** Joins two groups. It is called on a communicator that holds both leaders, which matters only to them. */
    public Intercomm Create_intercomm(Comm localComm, int localLeader, int remoteLeader, int tag) throws MPIException {
        return new Intercomm(core.createIntercomm(localComm.core, localLeader, remoteLeader, CoreNumbers.sendTag(tag)));
    }

    /** Makes the communicator null, unless it is predefined. */
    @SuppressWarnings("ReferenceEquality")
    public void Free() throws MPIException {
        if (this != MPI.COMM_WORLD && this != MPI.COMM_SELF) {
            core.close();
        }
    }

    /** Whether it has been freed. */
    public boolean Is_null() {
        return core.isNull();
    }

    /** Ends the whole job, with this exit status. */
    public void Abort(int errorCode) throws MPIException {
        core.abort(errorCode);
    }

    /** The Integer under {@link MPI#TAG_UB}, {@link MPI#HOST} or {@link MPI#IO}. There are no other keys. */
    public Object Attr_get(int keyval) throws MPIException {
        return switch (keyval) {
            case MPI.TAG_UB -> CoreNumbers.FIRST_RESERVED_TAG - 1;
            case MPI.HOST -> MPI.PROC_NULL;
            case MPI.IO -> MPI.ANY_SOURCE;
            default -> throw new MPIException("MPI_ERR_KEYVAL: " + keyval + " is none of TAG_UB, HOST and IO");
        };
    }

    /** Only checks the key, since the predefined attributes always exist. */
    public void Attr_delete(int keyval) throws MPIException {
        Attr_get(keyval);
    }

    /** Has no effect but on {@link #Errorhandler_get}. */
    public void Errhandler_set(Errhandler handler) throws MPIException {
        errhandler = handler;
    }

    public Errhandler Errorhandler_get() throws MPIException {
        return errhandler;
    }

    /** Sends a message, and returns once the buffer may be changed. A long one waits for its receive. */
    public void Send(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        long elements = (long) count * type.size;
        // The usual case is spelt out, since each further method would have to be compiled before it is fast.
        boolean plain = count >= 0 && tag < CoreNumbers.FIRST_RESERVED_TAG && elements <= type.room(buf, offset);
        if (!plain || !Internal.sendNow(core, buf, offset, (int) elements, type.base.stamped, dest, tag)) {
            Outgoing.of(buf, offset, count, type, dest, tag, false).send(core);
        }
    }

    /** Sends a message, and returns only once the receiver has begun to receive it. */
    public void Ssend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        Outgoing.of(buf, offset, count, type, dest, tag, false).sendSynchronously(core);
    }

    /** Sends a copy of a message without waiting, whether or not a buffer is attached. */
    public void Bsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        Isend(buf, offset, count, type, dest, tag).Free();
    }

    /** The same as {@link #Send}. */
    public void Rsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        Send(buf, offset, count, type, dest, tag);
    }

    /** Receives a message of at most {@code count} items. Objects replace those in the buffer's slots. */
    public Status Recv(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag)
            throws MPIException {
        int elements = (int) Math.min((long) count * type.size, type.room(buf, offset));
        int from = source >= 0 ? source : CoreNumbers.source(source);
        int coreTag = tag >= 0 && tag < CoreNumbers.FIRST_RESERVED_TAG ? tag : CoreNumbers.recvTag(tag);
        long found =
                count < 0 ? -1 : Internal.receiveNow(core, buf, offset, elements, type.base.stamped, from, coreTag);
        return found >= 0
                ? new Status(Internal.statusOf(from, found), type)
                : receive(buf, offset, count, type, from, coreTag);
    }

    /** Sends one message and receives another at the same time. */
    @SuppressWarnings("ReferenceEquality")
    public Status Sendrecv(
            @Nullable Object sendBuf,
            int sendOffset,
            int sendCount,
            Datatype sendType,
            int dest,
            int sendTag,
            @Nullable Object recvBuf,
            int recvOffset,
            int recvCount,
            Datatype recvType,
            int source,
            int recvTag)
            throws MPIException {
        mpi.Request send = Outgoing.of(sendBuf, sendOffset, sendCount, sendType, dest, sendTag, sendBuf == recvBuf)
                .start(core);
        try (send) {
            Status status = Recv(recvBuf, recvOffset, recvCount, recvType, source, recvTag);
            send.waitFor();
            return status;
        }
    }

    /** {@link #Sendrecv} with one buffer: what arrives replaces what was sent. */
    public Status Sendrecv_replace(
            @Nullable Object buf, int offset, int count, Datatype type, int dest, int sendTag, int source, int recvTag)
            throws MPIException {
        return Sendrecv(buf, offset, count, type, dest, sendTag, buf, offset, count, type, source, recvTag);
    }

    /** Starts a {@link #Send} of a copy, so the buffer and its objects may change at once. */
    public Request Isend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return new Request(
                Outgoing.of(buf, offset, count, type, dest, tag, true).start(core), tag);
    }

    /** Starts a {@link #Ssend} of a copy. */
    public Request Issend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return new Request(
                Outgoing.of(buf, offset, count, type, dest, tag, true).startSynchronously(core), tag);
    }

    /** Makes a {@link #Bsend}, and returns a request that is done. */
    public Request Ibsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        Bsend(buf, offset, count, type, dest, tag);
        return Isend(null, 0, 0, type, MPI.PROC_NULL, tag);
    }

    /** The same as {@link #Isend}. */
    public Request Irsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return Isend(buf, offset, count, type, dest, tag);
    }

    /** Starts a {@link #Recv}. The buffer stays as it is until a wait or a test completes the request. */
    public Request Irecv(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag)
            throws MPIException {
        Incoming incoming = new Incoming(buf, offset, count, type);
        return new Request(incoming.start(core, CoreNumbers.source(source), CoreNumbers.recvTag(tag)), incoming);
    }

    /** Prepares an {@link #Isend} that can be started many times. */
    public Prequest Send_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return new Prequest(() -> Isend(buf, offset, count, type, dest, tag));
    }

    /** Prepares an {@link #Issend} that can be started many times. */
    public Prequest Ssend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return new Prequest(() -> Issend(buf, offset, count, type, dest, tag));
    }

    /** Prepares an {@link #Ibsend} that can be started many times. */
    public Prequest Bsend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return new Prequest(() -> Ibsend(buf, offset, count, type, dest, tag));
    }

    /** The same as {@link #Send_init}. */
    public Prequest Rsend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return Send_init(buf, offset, count, type, dest, tag);
    }

    /** Prepares an {@link #Irecv} that can be started many times. */
    public Prequest Recv_init(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag)
            throws MPIException {
        return new Prequest(() -> Irecv(buf, offset, count, type, source, tag));
    }

    /** Waits for a matching message, and describes it without receiving it. */
    public Status Probe(int source, int tag) throws MPIException {
        return new Status(core.probe(CoreNumbers.source(source), CoreNumbers.recvTag(tag)), BaseType.PACKED);
    }

    /** Describes a matching message if one has arrived; otherwise returns null. */
    public @Nullable Status Iprobe(int source, int tag) throws MPIException {
        mpi.Status found = core.iProbe(CoreNumbers.source(source), CoreNumbers.recvTag(tag));
        return found == null ? null : new Status(found, BaseType.PACKED);
    }

    /** The bytes that {@link #Pack} needs. Objects count as nothing: their size is unknown, and a Buffer grows. */
    public int Pack_size(int inCount, Datatype type) throws MPIException {
        long bytes = Math.min(type.elementsIn(inCount), Integer.MAX_VALUE + 1L) * type.base.bytes;
        if (bytes > Integer.MAX_VALUE) {
            throw new MPIException("MPI_ERR_COUNT: " + inCount + " items are more than a byte[] holds");
        }
        return (int) bytes;
    }

    /** Appends items to a buffer that is to be sent as {@link MPI#PACKED}, and returns the next position. */
    public int Pack(@Nullable Object inBuf, int offset, int inCount, Datatype type, Buffer outBuf, int position)
            throws MPIException {
        return outBuf.append(toBytes(inBuf, offset, inCount, type), position);
    }

    /** Writes items into an array that is to be sent as {@link MPI#PACKED}, and returns the next position. */
    public int Pack(@Nullable Object inBuf, int offset, int inCount, Datatype type, byte[] outBuf, int position)
            throws MPIException {
        byte[] bytes = toBytes(inBuf, offset, inCount, type);
        return core.pack(bytes, bytes.length, mpi.MPI.BYTE, outBuf, position);
    }

    /** Reads the next items that were packed, and returns the next position. */
    public int Unpack(Buffer inBuf, int position, @Nullable Object outBuf, int offset, int outCount, Datatype type)
            throws MPIException {
        byte[] bytes = inBuf.toBytes();
        return inBuf.readUpTo(Unpack(bytes, inBuf.readPosition(position), outBuf, offset, outCount, type));
    }

    /** Reads items that were packed at a position, and returns the next position. */
    public int Unpack(byte[] inBuf, int position, @Nullable Object outBuf, int offset, int outCount, Datatype type)
            throws MPIException {
        long elements = type.elementsIn(outCount);
        if (type.base != BaseType.OBJECT || elements == 0) {
            Object packed = type.base.newArray(elements);
            int next = core.unpack(inBuf, position, packed, (int) elements, type.base.core);
            type.insert(packed, (int) elements, outBuf, offset, outCount);
            return next;
        }
        ByteArrayInputStream rest = new ByteArrayInputStream(inBuf, position, inBuf.length - position);
        Object[] slots = BaseType.deserialize(rest);
        type.insert(slots, slots.length, outBuf, offset, outCount);
        return inBuf.length - rest.available();
    }

    /** The general path of {@link #Recv}. */
    private Status receive(@Nullable Object buf, int offset, int count, Datatype type, int from, int coreTag) {
        int elements = (int) Math.min(type.elementsIn(count), type.room(buf, offset));
        return elements < 0
                ? new Incoming(buf, offset, count, type).receive(core, from, coreTag)
                : new Status(core.recv(type.base.view(buf, offset), elements, type.base.stamped, from, coreTag), type);
    }

    private byte[] toBytes(@Nullable Object buf, int offset, int count, Datatype type) {
        Object packed = type.extract(buf, offset, count);
        int elements = Array.getLength(packed);
        if (type.base == BaseType.OBJECT && elements > 0) {
            return BaseType.serialize(packed);
        }
        byte[] bytes = new byte[core.packSize(elements, type.base.core)];
        core.pack(packed, elements, type.base.core, bytes, 0);
        return bytes;
    }
}

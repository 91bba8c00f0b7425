package io.rondo.mpj;

import mpi.Internal;

/** What a receive or a probe found. */
public class Status {
    public int source = MPI.ANY_SOURCE;
    public int tag = MPI.ANY_TAG;

    /** The request's position in the array given to a call of {@link Request}. */
    public int index = MPI.UNDEFINED;

    /** The items of the receive's datatype; after a probe, the same as {@link #numEls}. */
    public int count;

    /** The array elements; {@link MPI#UNDEFINED} after a receive of an empty type, all of whose items count as received. */
    public int numEls;

    public int countInBytes;

    boolean cancelled;
    private BaseType sent = BaseType.PACKED;
    private long bytes;

    /** The empty status. */
    public Status() {}

    /** A message that was received as a type, which must be the one that it was sent as unless either is packed. */
    Status(mpi.Status found, Datatype type) {
        this(found, type.base);
        if (sent != type.base && sent != BaseType.PACKED && type.base != BaseType.PACKED && bytes > 0) {
            throw new MPIException("MPI_ERR_TYPE: rank " + source + " sent MPI." + sent + " with tag " + tag
                    + ", but it was received as MPI." + type.base);
        }
        count = type.size == 1 && sent == type.base ? numEls : Get_count(type);
    }

    /** A message that is taken to be of the given type if it has no stamp. */
    Status(mpi.Status found, BaseType unstamped) {
        source = found.getSource();
        tag = found.getTag();
        if ((source | tag) < 0 || tag >= CoreNumbers.FIRST_RESERVED_TAG) {
            source = CoreNumbers.fromRank(source);
            tag = CoreNumbers.fromTag(tag);
        }
        int stamp = Internal.stampOf(found);
        sent = stamp == 0 || stamp == unstamped.ordinal() ? unstamped : BaseType.ofStamp(stamp);
        bytes = Internal.bytesOf(found);
        countInBytes = (int) Math.min(bytes, Integer.MAX_VALUE);
        if (sent.bytes > 0) {
            numEls = (int) (bytes >> Integer.numberOfTrailingZeros(sent.bytes));
        } else if (stamp != 0) {
            numEls = stamp == BaseType.MANY_OBJECTS ? MPI.UNDEFINED : stamp - sent.ordinal();
        }
        count = numEls;
    }

    /** The whole items of a type in the message; {@link MPI#UNDEFINED} if it ends inside one. */
    public int Get_count(Datatype type) throws MPIException {
        int elements = Get_elements(type);
        if (type.size == 0) {
            return count;
        }
        return elements < 0 || elements % type.size != 0 ? MPI.UNDEFINED : elements / type.size;
    }

    /** The array elements in the message. For another primitive than was sent, as many as its bytes would make. */
    public int Get_elements(Datatype type) throws MPIException {
        if (type.base == sent || bytes == 0 || type.size == 0) {
            return numEls;
        } else if (type.base == BaseType.OBJECT) {
            throw new MPIException("MPI_ERR_TYPE: the message holds MPI." + sent + ", not MPI.OBJECT");
        }
        return bytes % type.base.bytes == 0 ? (int) (bytes / type.base.bytes) : MPI.UNDEFINED;
    }

    /** Whether {@link Request#Cancel} stopped the operation. */
    public boolean Test_cancelled() throws MPIException {
        return cancelled;
    }

    /** Does nothing. */
    public void free() {}
}

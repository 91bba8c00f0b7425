package io.rondo.mpj;

import io.rondo.memory.LazyBuffer;
import java.io.ByteArrayInputStream;
import mpi.Internal;
import org.jspecify.annotations.Nullable;

/** A receive into an array of its own, which reaches the program's buffer only in {@link #deliver}. */
final class Incoming {
    /** Up to this size the array is made beforehand, which the core's immediate path needs; beyond it, at the match. */
    private static final int SMALL_BYTES = 4096;

    private final @Nullable Object buf;
    private final int offset;
    private final int count;
    private final Datatype type;

    /** An array with room for {@link #elements}, or a {@link LazyBuffer}. */
    private final Object landing;

    private final int elements;

    Incoming(@Nullable Object buf, int offset, int count, Datatype type) {
        this.buf = buf;
        this.offset = offset;
        this.count = count;
        this.type = type;
        BaseType base = type.base;
        long wanted = type.elementsIn(count);
        if (base.bytes == 0 || base == BaseType.PACKED) {
            landing = new LazyBuffer(byte.class, Byte.BYTES);
            elements = 0;
        } else {
            boolean small = wanted <= SMALL_BYTES / base.bytes;
            landing = small ? base.newArray(wanted) : new LazyBuffer(base.element, base.bytes);
            elements = small ? (int) wanted : 0;
        }
    }

    /** The source and the tag are the core's numbers, here and in {@link #start}. */
    Status receive(mpi.Comm comm, int source, int tag) {
        return deliver(comm.recv(landing, elements, type.base.stamped, source, tag));
    }

    mpi.Request start(mpi.Comm comm, int source, int tag) {
        return comm.iRecv(landing, elements, type.base.stamped, source, tag);
    }

    Status deliver(mpi.Status found) {
        Status status = new Status(found, type);
        if (status.source == MPI.PROC_NULL) {
            return status;
        }
        Object packed = landing instanceof LazyBuffer lazy ? lazy.array : landing;
        long arrived = Internal.bytesOf(found) / Math.max(1, type.base.bytes);
        if (type.base == BaseType.OBJECT && arrived > 0) {
            Object[] slots = BaseType.deserialize(new ByteArrayInputStream((byte[]) packed));
            packed = slots;
            arrived = slots.length;
            status.numEls = slots.length;
            status.count = status.Get_count(type);
        }
        type.insert(packed, (int) arrived, buf, offset, count);
        if (type.size == 0) {
            status.count = count;
            status.numEls = MPI.UNDEFINED;
        }
        return status;
    }
}

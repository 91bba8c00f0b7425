package io.rondo.mpj;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** The arguments of a send as the core takes them. */
record Outgoing(@Nullable Object data, int count, mpi.Datatype type, int dest, int tag) {
    /** With {@code copy}, the program may change its buffer and its objects at once. */
    static Outgoing of(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag, boolean copy) {
        BaseType base = type.base;
        int to = CoreNumbers.dest(dest);
        int coreTag = CoreNumbers.sendTag(tag);
        long elements = type.elementsIn(count);
        if (CoreNumbers.isNobody(dest)) {
            return new Outgoing(null, 0, base.stamped, to, coreTag);
        } else if (!copy && elements <= type.room(buf, offset)) {
            return new Outgoing(base.view(buf, offset), (int) elements, base.stamped, to, coreTag);
        }
        Object packed = type.extract(buf, offset, count);
        if (base != BaseType.OBJECT || elements == 0) {
            return new Outgoing(packed, Array.getLength(packed), base.stamped, to, coreTag);
        }
        byte[] bytes = BaseType.serialize(packed);
        return new Outgoing(bytes, bytes.length, BaseType.stampedForObjects((int) elements), to, coreTag);
    }

    void send(mpi.Comm comm) {
        comm.send(data, count, type, dest, tag);
    }

    void sendSynchronously(mpi.Comm comm) {
        comm.sSend(data, count, type, dest, tag);
    }

    mpi.Request start(mpi.Comm comm) {
        return comm.iSend(data, count, type, dest, tag);
    }

    mpi.Request startSynchronously(mpi.Comm comm) {
        return comm.isSend(data, count, type, dest, tag);
    }
}

package mpi;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/**
 * The function of a program's own {@link Op}. Override either {@code call}; the one on buffers saves a copy, but is
 * bypassed for {@code MPI.BOOLEAN} and types derived from it.
 *
 * <p>Both compute {@code inOut[i] = in[i] op inOut[i]} for {@code count} elements, where {@code in} comes from the
 * lower ranks. A long vector arrives in several calls. The operands are valid only during the call, and hold
 * {@code count} extents, or more if the type's data reaches further. Index 0 is the origin of the first element, or
 * the lowest byte of data if that lies before it. What the function throws reaches the caller of the reduction, and
 * every rank whose result depends on it fails with {@link MPI#ERR_OP}.
 *
 * <p>The function runs on whichever thread is advancing the rank's communication: the caller, another thread that is
 * inside the library, or, for a nonblocking reduction while the program is elsewhere, Rondo's progress thread. So it must
 * not rely on thread-local state, communicate, or wait for a lock that is held around an MPI call. A rank runs one function at a time.
 */
public abstract class UserFunction {
    /** For subclasses. */
    public UserFunction() {}

    /** Combines arrays of the datatype's base element: {@code byte[]} for pairs and structs. */
    public void call(Object inVec, Object inOutVec, int count, Datatype datatype) throws MPIException {
        throw new UnsupportedOperationException(getClass().getName() + " overrides neither form of UserFunction.call");
    }

    /** Combines buffers in native byte order. Unless overridden it copies them to arrays and calls the other form. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) throws MPIException {
        callOnArrays(in, inOut, count, datatype);
    }

    final void callOnArrays(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) {
        Object result = toArray(inOut, datatype.base);
        call(toArray(in, datatype.base), result, count, datatype);
        copy(result, inOut);
    }

    private static Object toArray(ByteBuffer buffer, BasicType base) {
        Object array = Array.newInstance(base.primitive, Math.floorDiv(buffer.capacity() - 1, base.unit) + 1);
        copy(buffer, array);
        return array;
    }

    private static void copy(Object from, Object to) {
        Memory source = Memory.of(from);
        Memory target = Memory.of(to);
        HostCopy.copy(source, 0, target, 0, Math.min(source.size(), target.size()));
    }
}

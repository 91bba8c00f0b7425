package mpi;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.cudaipc.Devices;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Turns a call's (buffer, count, datatype) into a payload, with every check. The two payloads are flyweights: each is
 * good until the call next waits, since another thread may then make a call of its own.
 */
final class Buffers {
    private final Devices devices;
    private final Payload source = new Payload();
    private final Payload target = new Payload();

    Buffers(Devices devices) {
        this.devices = devices;
    }

    /** What a call reads. */
    Payload source(@Nullable Object buffer, long count, Datatype type) {
        return describe(source, buffer, count, layoutOf(type));
    }

    /** What a call writes. */
    Payload target(@Nullable Object buffer, long count, Datatype type) {
        if (buffer instanceof Buffer nio && nio.isReadOnly() && nio.isDirect()) {
            throw ErrorClass.BUFFER.error("the buffer to receive into is read-only");
        }
        return describe(target, buffer, count, layoutOf(type));
    }

    /** The start of a block of the library's own, to read. */
    Payload source(Memory block, long bytes) {
        return source.set(block, 0, Layout.BYTE, bytes);
    }

    /** The start of a block of the library's own, to write. */
    Payload target(Memory block, long bytes) {
        return target.set(block, 0, Layout.BYTE, bytes);
    }

    /**
     * The payload for one start of a persistent request. CUDA's memory is looked up anew, since its stream holds other
     * work by now, and it may have been freed.
     */
    Payload atStart(@Nullable Object buffer, Payload asMade) {
        return asMade.memory().owner() instanceof DeviceContext
                ? describe(source, buffer, asMade.count(), asMade.layout())
                : asMade;
    }

    /** Lets go of the caller's buffers. */
    void clear() {
        source.clear();
        target.clear();
    }

    /**
     * Checks that some other elements of a payload's memory exist, such as one rank's part in a collective. The memory
     * grows if they lie before the start of a slice, so this returns where the caller's {@code origin} then is.
     */
    static long checkPart(Payload payload, long origin, long displacement, Layout layout, long count) {
        Datatype.checkCount(count);
        try {
            if (payload.describe(origin + displacement, layout, count).fits()) {
                return origin;
            }
            long moved = payload.start() < 0 ? origin + payload.memory().extendBackwards() : origin;
            if (!payload.describe(moved + displacement, layout, count).fits()) {
                throw overrun(payload);
            }
            return moved;
        } catch (ArithmeticException e) {
            throw ErrorClass.COUNT.error(
                    "%d elements of %d bytes are more than any memory holds", count, layout.size());
        }
    }

    /** Whether both lie in the same part of one array. Open MPI copies arrays, so its programs get away with that. */
    static boolean shareArray(Payload one, Payload other) {
        return one.bytes() > 0
                && other.bytes() > 0
                && one.memory().kind() == MemoryKind.HEAP
                && one.memory().overlaps(one.start(), one.end(), other.memory(), other.start(), other.end());
    }

    static Layout layoutOf(@Nullable Datatype type) {
        return present(type).layout();
    }

    static Datatype present(@Nullable Datatype type) {
        if (type == null) {
            throw ErrorClass.TYPE.error("the datatype is null");
        }
        return type;
    }

    private Payload describe(Payload payload, @Nullable Object buffer, long count, Layout layout) {
        Memory memory = payload.memory();
        if (buffer == null) {
            memory.wrapAddress(MemoryKind.NATIVE, 0, 0, null);
        } else if (!memory.tryWrap(buffer) && !devices.tryWrap(pointerOf(buffer), memory)) {
            throw notABuffer(buffer);
        }
        checkPart(payload, 0, 0, layout, count);
        return payload;
    }

    private static Object pointerOf(Object buffer) {
        return buffer instanceof DeviceBuffer<?> device ? device.pointer() : buffer;
    }

    private static RondoException notABuffer(Object object) {
        return ErrorClass.BUFFER.error(
                "%s is not a buffer: pass a one-dimensional primitive array, a java.nio buffer, a DeviceBuffer or a JCuda pointer",
                object.getClass().getTypeName());
    }

    /** Programs for Open MPI expect Java's own exception for an array, whatever the error handler. */
    private static RuntimeException overrun(Payload payload) {
        Memory memory = payload.memory();
        String need = "a count of " + payload.count() + " needs bytes " + payload.start() + " to " + payload.end();
        if (memory.kind() == MemoryKind.HEAP) {
            return new ArrayIndexOutOfBoundsException(need + " of an array of " + memory.size() + " bytes");
        }
        return memory.owner() == null && memory.size() == 0
                ? ErrorClass.BUFFER.error("%s, but the buffer is null", need)
                : ErrorClass.BUFFER.error("%s of a buffer of %d bytes", need, memory.size());
    }
}

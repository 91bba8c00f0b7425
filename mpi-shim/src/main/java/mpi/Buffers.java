package mpi;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.BlockPool;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.progress.Operation;
import io.rondo.protocol.ImmediatePath;
import io.rondo.transport.cudaipc.Devices;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import mpi.StagedBuffer.Access;
import org.jspecify.annotations.Nullable;

/**
 * The one place that turns a call's buffer, count and datatype into a payload, with every check, and with a
 * {@link Lease} if the buffer needs one. Used under the rank's lock.
 *
 * <p>The payloads are flyweights. Like the leases that nobody has taken, each is good until the call next waits,
 * since another thread may then make a call of its own.
 */
@SuppressWarnings("ReferenceEquality") // Payloads, byte orders and predefined operations are compared as constants.
final class Buffers {
    private static final ByteOrder NATIVE = ByteOrder.nativeOrder();

    private final Devices devices;
    private final BlockPool pool;
    private final Payload source = new Payload();
    private final Payload target = new Payload();
    private final Payload inbox = new Payload();
    private final List<Freed> freed = new ArrayList<>();
    private @Nullable Lease untaken;

    /** An operation that was still running when the program freed its request. */
    private record Freed(Operation operation, Lease lease) {}

    Buffers(Devices devices, BlockPool pool) {
        this.devices = devices;
        this.pool = pool;
    }

    /**
     * Describes, for the {@link ImmediatePath}, a message that is simply the first bytes of an array or an ordinary direct
     * buffer, with any values in native order. For everything else, mistakes included, it is -1.
     */
    static long plain(@Nullable Object buffer, int count, @Nullable Datatype type, boolean written) {
        long room;
        long kind;
        if (buffer instanceof double[] doubles) {
            room = (long) doubles.length * Double.BYTES;
            kind = ImmediatePath.DOUBLES;
        } else if (buffer instanceof int[] ints) {
            room = (long) ints.length * Integer.BYTES;
            kind = ImmediatePath.INTS;
        } else if (buffer instanceof byte[] bytes) {
            room = bytes.length;
            kind = ImmediatePath.BYTES;
        } else if (buffer instanceof long[] longs) {
            room = (long) longs.length * Long.BYTES;
            kind = ImmediatePath.LONGS;
        } else if (buffer instanceof float[] floats) {
            room = (long) floats.length * Float.BYTES;
            kind = ImmediatePath.FLOATS;
        } else if (buffer instanceof Buffer nio) {
            room = plainRoom(nio, written);
            kind = ImmediatePath.DIRECT;
        } else {
            room = buffer instanceof char[] || buffer instanceof short[] || buffer instanceof boolean[]
                    ? Memory.of(buffer).size()
                    : -1;
            kind = ImmediatePath.ANY_ARRAY;
        }
        long bytes = type == null || (count | type.plainSize) < 0 ? -1 : (long) count * type.plainSize;
        if (type == null || bytes < 0 || bytes > room || bytes > Integer.MAX_VALUE) {
            return -1;
        }
        boolean typed = kind != ImmediatePath.BYTES && !(buffer instanceof ByteBuffer || buffer instanceof boolean[]);
        return (typed && type.wide ? ImmediatePath.NATIVE_ORDER : 0) | kind | bytes;
    }

    /** In which order the buffer holds the values of this type, if its class tells. */
    static ValueOrder orderOf(@Nullable Object buffer, Datatype type) {
        if (!type.wide || buffer == null || buffer instanceof byte[] || buffer instanceof ByteBuffer) {
            return ValueOrder.UNKNOWN;
        }
        if (buffer instanceof Buffer typed) {
            return NioBuffers.orderOf(typed) == NATIVE ? ValueOrder.NATIVE : ValueOrder.SWAPPED;
        }
        return buffer.getClass().isArray() && !(buffer instanceof boolean[]) ? ValueOrder.NATIVE : ValueOrder.UNKNOWN;
    }

    /** Refuses a reduction's buffer if the arithmetic would see other numbers in it than the program does. */
    static void checkOperand(@Nullable Object buffer, Datatype type, @Nullable Op op) {
        Class<?> expected = type.arrayType;
        if (buffer == null || buffer.getClass() == expected) {
            return;
        }
        if (buffer instanceof ByteBuffer bytes) {
            if (bytes.order() != NATIVE && type.wide && op != MPI.BAND && op != MPI.BOR && op != MPI.BXOR) {
                throw ErrorClass.BUFFER.error(
                        "the ByteBuffer's byte order is %s, but %s is reduced in native order; call"
                                + " order(ByteOrder.nativeOrder()) on it before filling it, and on each slice or"
                                + " duplicate, or pass a typed view such as asIntBuffer()",
                        bytes.order(), type.describe());
            }
            return;
        }
        Class<?> held = buffer instanceof Buffer typed
                ? Objects.requireNonNull(NioBuffers.elementOf(typed).datatype.arrayType)
                : buffer instanceof DeviceBuffer<?> device ? device.arrayType() : buffer.getClass();
        if (expected != null && held != expected && held != byte[].class && isPrimitiveArray(held)) {
            throw ErrorClass.TYPE.error(
                    "the buffer holds %s values, which cannot be reduced as %s", held.componentType(), type.describe());
        }
    }

    /** What a call reads. */
    Payload source(@Nullable Object buffer, long count, Datatype type) {
        return resolve(source, buffer, count, layoutOf(type), false).inOrder(orderOf(buffer, type));
    }

    /** What a point-to-point receive writes. Its lease must hear of the arrival. */
    Payload inbox(@Nullable Object buffer, long count, Datatype type) {
        return resolve(inbox, buffer, count, layoutOf(type), false).inOrder(orderOf(buffer, type));
    }

    /** What any other call writes. */
    Payload target(@Nullable Object buffer, long count, Datatype type) {
        return resolve(target, buffer, count, layoutOf(type), false).inOrder(orderOf(buffer, type));
    }

    /** What a reduction reads or writes. */
    Payload operand(@Nullable Object buffer, boolean written, long count, Datatype type, @Nullable Op op) {
        if (count > 0) {
            checkOperand(buffer, present(type), op);
        }
        return values(buffer, written, count, type);
    }

    /** As {@link #source} or {@link #target}, but the payload has a typed buffer's values in native order. */
    Payload values(@Nullable Object buffer, boolean written, long count, Datatype type) {
        Layout layout = layoutOf(type);
        ValueOrder order = orderOf(buffer, type);
        boolean swap = order == ValueOrder.SWAPPED;
        return resolve(written ? target : source, buffer, count, layout, swap)
                .inOrder(swap ? ValueOrder.NATIVE : order);
    }

    /** Blocks at displacements in extents. The payload describes no elements, at the origin of the displacements. */
    Payload blocks(
            @Nullable Object buffer, boolean written, int peers, int[] counts, int[] displacements, Datatype type) {
        return blocks(written ? target : source, buffer, peers, counts, displacements, layoutOf(type), null)
                .inOrder(orderOf(buffer, type));
    }

    /** The same with a layout for each block, at displacements in bytes. */
    Payload blocks(@Nullable Object buffer, boolean written, int[] counts, int[] displacements, Layout[] layouts) {
        return blocks(written ? target : source, buffer, layouts.length, counts, displacements, Layout.BYTE, layouts)
                .inOrder(ValueOrder.UNKNOWN);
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
     * The payload for one start of a persistent request. A staged buffer is copied anew. So is CUDA's memory looked up
     * anew, since its stream holds other work by now, and it may have been freed.
     */
    Payload atStart(@Nullable Object buffer, boolean written, Payload asMade) {
        boolean changes = buffer instanceof Buffer nio
                ? needsStaging(nio)
                : asMade.memory().owner() instanceof DeviceContext;
        return changes
                ? resolve(written ? inbox : source, buffer, asMade.count(), asMade.layout(), false)
                        .inOrder(asMade.order())
                : asMade;
    }

    /** Hands over the leases on the buffers that this call has resolved; null if there are none. */
    @Nullable
    Lease takeLease() {
        Lease taken = untaken;
        if (taken != null) {
            untaken = null;
        }
        return taken;
    }

    /** Takes over an operation that nobody will wait for. The first call to find it done releases it and its lease. */
    void endWhenDone(Operation operation, Lease lease) {
        freed.add(new Freed(operation, lease));
    }

    /** Lets go of the caller's buffers at the end of a call. */
    void clear() {
        source.clear();
        target.clear();
        inbox.clear();
        if (untaken != null || !freed.isEmpty()) {
            endLeftovers();
        }
    }

    /** Whether both lie in the same part of one array. Open MPI copies arrays, so its programs get away with that. */
    static boolean shareArray(Payload one, Payload other) {
        return one.bytes() > 0
                && other.bytes() > 0
                && one.memory().kind() == MemoryKind.HEAP
                && one.memory().overlaps(one.start(), one.end(), other.memory(), other.start(), other.end());
    }

    /** The part of an array that the data takes when packed, from {@code position} on. */
    static Payload packedPart(Payload data, byte[] packed, int position) {
        if (position < 0) {
            throw ErrorClass.ARG.error("the position %d is negative", position);
        }
        if (data.bytes() > packed.length - (long) position) {
            throw ErrorClass.TRUNCATE.error(
                    "%d bytes at position %d run past the end of a byte[%d]", data.bytes(), position, packed.length);
        }
        return Payload.of(Memory.of(packed).slice(position, data.bytes()));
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

    private static long plainRoom(Buffer buffer, boolean written) {
        if (!buffer.isDirect() || (written && buffer.isReadOnly()) || NioBuffers.canBeClosed(buffer)) {
            return -1;
        }
        if (buffer instanceof ByteBuffer) {
            return buffer.capacity();
        }
        return NioBuffers.orderOf(buffer) == NATIVE ? bytesOf(buffer) : -1;
    }

    private Payload resolve(Payload payload, @Nullable Object buffer, long count, Layout layout, boolean swap) {
        long end = place(payload, 0, layout, count);
        if (payload.bytes() == 0) {
            return pointNowhere(payload);
        }
        StagedBuffer staged = open(payload, buffer, payload.start(), end, swap);
        if (staged != null) {
            staged.add(0, layout, count);
        }
        return payload;
    }

    /** Every block has the common layout unless there are others. Displacements count its extent. */
    private Payload blocks(
            Payload payload,
            @Nullable Object buffer,
            int peers,
            int[] counts,
            int[] displacements,
            Layout common,
            Layout @Nullable [] layouts) {
        long unit = common.extent();
        long start = Long.MAX_VALUE;
        long end = Long.MIN_VALUE;
        for (int i = 0; i < peers; i++) {
            long blockEnd = place(payload, displacements[i] * unit, layouts == null ? common : layouts[i], counts[i]);
            if (payload.bytes() > 0) {
                start = Math.min(start, payload.start());
                end = Math.max(end, blockEnd);
            }
        }
        payload.describe(0, common, 0);
        if (start > end) {
            return pointNowhere(payload);
        }
        StagedBuffer staged = open(payload, buffer, start, end, false);
        for (int i = 0; staged != null && i < peers; i++) {
            staged.add(displacements[i] * unit, layouts == null ? common : layouts[i], counts[i]);
        }
        return payload;
    }

    /** Describes some elements, and returns where their data ends. */
    private static long place(Payload payload, long offset, Layout layout, long count) {
        try {
            return payload.describe(offset, layout, Datatype.checkCount(count)).end();
        } catch (ArithmeticException e) {
            throw ErrorClass.COUNT.error(
                    "%d elements of %d bytes are more than any memory holds", count, layout.size());
        }
    }

    /** A call that needs no byte of a buffer ignores it, whatever object it is. */
    private static Payload pointNowhere(Payload payload) {
        payload.memory().wrapAddress(MemoryKind.NATIVE, 0, 0, null);
        return payload;
    }

    /**
     * Points the payload's memory at a buffer, of which the call needs the bytes from {@code start} to {@code end}.
     *
     * @return the copy that stands in for the buffer, for the caller to fill; null if it is used in place
     */
    private @Nullable StagedBuffer open(Payload payload, @Nullable Object buffer, long start, long end, boolean swap) {
        if (buffer == null) {
            throw ErrorClass.BUFFER.error("%s, but the buffer is null", need(payload, start, end));
        }
        Memory memory = payload.memory();
        if (buffer instanceof Buffer nio) {
            if (payload != source && nio.isReadOnly()) {
                // Programs for Open MPI expect Java's own exception for a heap buffer, whatever the error handler.
                throw nio.isDirect()
                        ? ErrorClass.BUFFER.error("the buffer to receive into is read-only")
                        : new ReadOnlyBufferException();
            }
            if (swap || needsStaging(nio)) {
                return stage(payload, nio, start, end, swap);
            }
        }
        if (!memory.tryWrap(buffer) && !devices.tryWrap(pointerOf(buffer), memory)) {
            throw ErrorClass.BUFFER.error(
                    "%s is not a buffer: pass a one-dimensional primitive array, a java.nio buffer, a DeviceBuffer or a"
                            + " JCuda pointer",
                    buffer.getClass().getTypeName());
        }
        if (end > memory.size()) {
            throw overrun(payload, memory.kind() == MemoryKind.HEAP, start, end, memory.size());
        }
        if (start < 0) {
            payload.describe(extendBackwards(payload, start, end), payload.layout(), payload.count());
        }
        return null;
    }

    /** Native code can neither reach the array that a heap buffer hides, nor keep an arena open. */
    private static boolean needsStaging(Buffer buffer) {
        return buffer.isDirect() ? NioBuffers.canBeClosed(buffer) : !buffer.hasArray();
    }

    private StagedBuffer stage(Payload payload, Buffer buffer, long start, long end, boolean swap) {
        if (end > bytesOf(buffer)) {
            throw overrun(payload, !buffer.isDirect(), start, end, bytesOf(buffer));
        }
        if (start < 0) {
            throw ErrorClass.BUFFER.error(
                    "%s, but this kind of buffer is copied, so nothing before its start can be reached; pass the"
                            + " whole buffer, with displacements from its start",
                    need(payload, start, end));
        }
        ByteOrder order = swap ? NATIVE : NioBuffers.orderOf(buffer);
        StagedBuffer staged = new StagedBuffer(
                pool,
                buffer,
                end,
                order,
                payload == source ? Access.READ : payload == inbox ? Access.RECEIVE : Access.UPDATE);
        hold(staged);
        payload.memory().wrap(staged.memory());
        return staged;
    }

    /** Lets a slice's memory begin early enough for a negative displacement, and returns where the slice now starts. */
    private static long extendBackwards(Payload payload, long start, long end) {
        Memory memory = payload.memory();
        long size = memory.size();
        if (memory.owner() instanceof Buffer slice) {
            if (!NioBuffers.reachesBack(memory.address(), -start)) {
                throw ErrorClass.BUFFER.error(
                        "%s, but no such memory is known before the buffer's start; a negative displacement needs a"
                                + " slice from MPI.slice, or of a buffer from MPI.newByteBuffer or its like",
                        need(payload, start, end));
            }
            memory.wrapAddress(MemoryKind.NATIVE, memory.address() + start, size - start, slice);
            return -start;
        }
        long gained = memory.kind() == MemoryKind.HEAP ? memory.extendBackwards() : 0;
        if (gained < -start) {
            throw overrun(payload, memory.kind() == MemoryKind.HEAP, start, end, size);
        }
        return gained;
    }

    private void hold(Lease lease) {
        untaken = lease.before(untaken);
    }

    private void endLeftovers() {
        endQuietly(takeLease());
        freed.removeIf(entry -> {
            boolean done = entry.operation.isDone();
            if (done) {
                entry.lease.noteArrival(entry.operation);
                entry.operation.release();
                endQuietly(entry.lease);
            }
            return done;
        });
    }

    private static void endQuietly(@Nullable Lease lease) {
        try {
            if (lease != null) {
                lease.end();
            }
        } catch (RondoException e) {
            // The call has failed already, or its request was freed, and MPI has no way to report a freed one's error.
        }
    }

    private Object pointerOf(Object buffer) {
        if (buffer instanceof DeviceBuffer<?> device) {
            hold(device.lease(devices));
            return device.pointer();
        }
        return buffer;
    }

    private static long bytesOf(Buffer buffer) {
        return (long) buffer.capacity() * NioBuffers.elementOf(buffer).unit;
    }

    private static boolean isPrimitiveArray(Class<?> type) {
        return type.isArray() && type.componentType().isPrimitive();
    }

    /** Programs for Open MPI expect Java's own exception for an array, whatever the error handler. */
    private static RuntimeException overrun(Payload payload, boolean onHeap, long start, long end, long size) {
        return onHeap
                ? new ArrayIndexOutOfBoundsException(need(payload, start, end) + " of an array of " + size + " bytes")
                : ErrorClass.BUFFER.error("%s of a buffer of %d bytes", need(payload, start, end), size);
    }

    private static String need(Payload payload, long start, long end) {
        String who = payload.count() == 0 ? "the blocks need" : "a count of " + payload.count() + " needs";
        return who + " bytes " + start + " to " + end;
    }
}

package mpi;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.FlightEvents;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.BlockPool;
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
    // What a call does with a buffer, for plain.
    static final int READ = 0;
    static final int WRITTEN = 1;
    static final int REDUCED = 2;

    private static final ByteOrder NATIVE = ByteOrder.nativeOrder();

    private final Devices devices;
    private final BlockPool pool;
    private final Payload source = new Payload();
    private final Payload target = new Payload();
    private final Payload inbox = new Payload();
    private final List<Freed> freed = new ArrayList<>();
    private @Nullable Lease untaken;
    private @Nullable Segments segments;

    /** A call that will wait for its operation says so before it resolves its buffers, which can save a copy. */
    boolean blocking;

    /** An operation that was still running when the program freed its request. */
    private record Freed(Operation operation, Lease lease) {}

    Buffers(Devices devices, BlockPool pool) {
        this.devices = devices;
        this.pool = pool;
    }

    /**
     * Describes, for the {@link ImmediatePath}, a message that is simply the first bytes of an array or an ordinary buffer,
     * in native order. For all else, mistakes too, it is -1, and so it is while Flight Recorder wants events.
     */
    static long plain(@Nullable Object buffer, int count, @Nullable Datatype type, int use) {
        if (buffer == null || type == null || (count | type.plainSize) < 0 || FlightEvents.isOn()) {
            return -1;
        }
        long bytes = (long) count * type.plainSize;
        long order = type.wide ? ImmediatePath.NATIVE_ORDER : 0;
        long room;
        long kind;
        if (bytes > ImmediatePath.BYTE_COUNT) {
            return -1;
        } else if (buffer instanceof double[] doubles) {
            room = (long) doubles.length * Double.BYTES;
            kind = ImmediatePath.DOUBLES | order;
        } else if (buffer instanceof int[] ints) {
            room = (long) ints.length * Integer.BYTES;
            kind = ImmediatePath.INTS | order;
        } else if (buffer instanceof byte[] array) {
            room = array.length;
            kind = ImmediatePath.BYTES;
        } else if (buffer instanceof Buffer nio) {
            return plainBuffer(nio, bytes, type, use);
        } else if (buffer instanceof long[] longs) {
            room = (long) longs.length * Long.BYTES;
            kind = ImmediatePath.LONGS | order;
        } else if (buffer instanceof float[] floats) {
            room = (long) floats.length * Float.BYTES;
            kind = ImmediatePath.FLOATS | order;
        } else if (buffer instanceof char[] || buffer instanceof short[] || buffer instanceof boolean[]) {
            room = Memory.of(buffer).size();
            kind = ImmediatePath.ANY_ARRAY | (buffer instanceof boolean[] ? 0 : order);
        } else {
            return -1;
        }
        boolean fits = (use & REDUCED) == 0 || type.arrayType == null || buffer.getClass() == type.arrayType;
        return fits && bytes <= room ? (long) type.stamp << ImmediatePath.STAMP_SHIFT | kind | bytes : -1;
    }

    /** In which order the buffer holds the values of this type, if its class tells. */
    static ValueOrder orderOf(@Nullable Object buffer, Datatype type) {
        if (!type.wide || buffer == null || buffer instanceof ByteBuffer) {
            return ValueOrder.UNKNOWN;
        }
        if (buffer instanceof Buffer typed) {
            return NioBuffers.orderOf(typed) == NATIVE ? ValueOrder.NATIVE : ValueOrder.SWAPPED;
        }
        Class<?> held = buffer instanceof DeviceBuffer<?> device ? device.type : buffer.getClass();
        return held.isArray() && held != byte[].class && held != boolean[].class
                ? ValueOrder.NATIVE
                : ValueOrder.UNKNOWN;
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
                : buffer instanceof DeviceBuffer<?> device ? device.type : buffer.getClass();
        if (expected != null
                && held != expected
                && held != byte[].class
                && held.isArray()
                && held.componentType().isPrimitive()) {
            throw ErrorClass.TYPE.error(
                    "the buffer holds %s values, which cannot be reduced as %s", held.componentType(), type.describe());
        }
    }

    /** What a point-to-point receive writes. Only as much of it as arrives is ever copied. */
    Payload inbox(@Nullable Object buffer, long count, Datatype type) {
        return resolve(inbox, buffer, count, type, false);
    }

    /** What any other call reads or writes. */
    Payload whole(@Nullable Object buffer, boolean written, long count, Datatype type) {
        return resolve(written ? target : source, buffer, count, type, false);
    }

    /** The first bytes of a buffer, for a window. They must stay in place until the lease ends: a copy will not do. */
    Memory exposed(@Nullable Object buffer, long bytes) {
        if (bytes > 0 && buffer instanceof Buffer nio && !nio.isReadOnly() && needsStaging(nio)) {
            throw ErrorClass.BUFFER.error(
                    nio.isDirect()
                            ? "a buffer does not keep its Arena open; pass the MemorySegment of a shared one"
                            : "a view of a heap ByteBuffer hides its array; pass the ByteBuffer itself");
        } else if (bytes > 0 && buffer != null && Segments.isSegment(buffer)) {
            openSegment(target.describe(0, Layout.BYTE, bytes), buffer, 0, bytes, Segments.Use.EXPOSED);
        } else {
            whole(buffer, true, bytes, MPI.BYTE);
        }
        return target.memory.slice(0, bytes);
    }

    /** As {@link #whole}, but the payload has a typed buffer's values in native order. */
    Payload values(@Nullable Object buffer, boolean written, long count, Datatype type) {
        return resolve(written ? target : source, buffer, count, type, true);
    }

    /** What a reduction reads or writes. */
    Payload operand(@Nullable Object buffer, boolean written, long count, Datatype type, @Nullable Op op) {
        if (count > 0) {
            checkOperand(buffer, present(type), op);
        }
        return values(buffer, written, count, type);
    }

    /**
     * Blocks at displacements in extents of the type, which they all have unless there are layouts. The payload describes
     * no elements, at the origin of the displacements.
     */
    Payload blocks(
            @Nullable Object buffer,
            boolean written,
            int peers,
            int[] counts,
            int[] displacements,
            Datatype type,
            Layout @Nullable [] layouts) {
        Payload payload = written ? target : source;
        Layout common = layoutOf(type);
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
        StagedBuffer staged = open(payload.describe(0, common, 0), buffer, start, end, false);
        for (int i = 0; staged != null && i < peers; i++) {
            staged.add(displacements[i] * unit, layouts == null ? common : layouts[i], counts[i]);
        }
        return payload.inOrder(orderOf(buffer, type));
    }

    /** Hands over the leases on the buffers that this call has resolved; null if there are none. */
    @Nullable
    Lease takeLease() {
        Lease taken = untaken;
        untaken = null;
        blocking = false;
        return taken;
    }

    /** Takes over an operation that nobody will wait for. The first call to find it done releases it and its lease. */
    void endWhenDone(Operation operation, Lease lease) {
        lease.onFree(operation);
        freed.add(new Freed(operation, lease));
    }

    /** Lets go of the caller's buffers at the end of a call. */
    void clear() {
        source.clear();
        target.clear();
        inbox.clear();
        blocking = false;
        // These belong to a call that has failed already, or to a freed request, whose errors MPI cannot report.
        if (untaken != null) {
            Lease.end(takeLease(), Operation.DONE);
        }
        for (int i = freed.size() - 1; i >= 0; i--) {
            if (freed.get(i).operation.isDone()) {
                Freed entry = freed.remove(i);
                Lease.end(entry.lease, entry.operation);
                entry.operation.release();
            }
        }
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

    private static long plainBuffer(Buffer buffer, long bytes, Datatype type, int use) {
        BasicType element = NioBuffers.elementOf(buffer);
        boolean typed = element != BasicType.BYTE;
        boolean reduced = (use & REDUCED) != 0;
        if (bytes > (long) buffer.capacity() * element.unit
                || ((use & WRITTEN) != 0 && buffer.isReadOnly())
                || ((typed || (reduced && type.wide)) && NioBuffers.orderOf(buffer) != NATIVE)
                || (typed && reduced && element.datatype.arrayType != type.arrayType)) {
            return -1;
        }
        long order = typed && type.wide ? ImmediatePath.NATIVE_ORDER : 0;
        long plain = (long) type.stamp << ImmediatePath.STAMP_SHIFT | order | bytes;
        if (buffer.isDirect()) {
            return NioBuffers.canBeClosed(buffer) ? -1 : plain | ImmediatePath.DIRECT;
        }
        return buffer.hasArray()
                ? plain | kindOf(element) | ImmediatePath.HEAP_BUFFER | (long) buffer.arrayOffset() << Integer.SIZE
                : -1;
    }

    private static long kindOf(BasicType element) {
        return switch (element) {
            case BYTE -> ImmediatePath.BYTES;
            case INT -> ImmediatePath.INTS;
            case LONG -> ImmediatePath.LONGS;
            case FLOAT -> ImmediatePath.FLOATS;
            case DOUBLE -> ImmediatePath.DOUBLES;
            default -> ImmediatePath.SHORTS_OR_CHARS;
        };
    }

    private Payload resolve(Payload payload, @Nullable Object buffer, long count, Datatype type, boolean asValues) {
        long end = place(payload, 0, layoutOf(type), count);
        payload.stamp = type.stamp;
        ValueOrder order = orderOf(buffer, type);
        boolean swap = asValues && order == ValueOrder.SWAPPED;
        StagedBuffer staged = open(payload, buffer, payload.start(), end, swap);
        if (staged != null) {
            staged.add(0, payload.layout(), count);
        }
        return payload.inOrder(swap ? ValueOrder.NATIVE : order);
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

    /**
     * Points the payload's memory at a buffer, of which the call needs the bytes from {@code start} to {@code end}. If that
     * is none, it ignores the buffer, whatever object it is.
     *
     * @return the copy that stands in for the buffer, for the caller to fill; null if it is used in place
     */
    private @Nullable StagedBuffer open(Payload payload, @Nullable Object buffer, long start, long end, boolean swap) {
        Memory memory = payload.memory;
        if (start >= end) {
            // A receive looks whether the owner is a LazyBuffer.
            memory.wrapAddress(MemoryKind.NATIVE, 0, 0, payload == inbox ? buffer : null);
            return null;
        }
        if (buffer instanceof Buffer nio) {
            if (payload != source && nio.isReadOnly()) {
                // Programs for Open MPI expect Java's own exception for a heap buffer, whatever the error handler.
                throw nio.isDirect()
                        ? ErrorClass.BUFFER.error("the buffer to receive into is read-only")
                        : new ReadOnlyBufferException();
            }
            if (swap || needsStaging(nio)) {
                if (start < 0 || end > bytesOf(nio)) {
                    throw outside(payload, start, end, !nio.isDirect() && start >= 0, bytesOf(nio));
                }
                StagedBuffer staged =
                        StagedBuffer.of(pool, nio, end, swap ? NATIVE : NioBuffers.orderOf(nio), accessBy(payload));
                untaken = staged.before(untaken);
                memory.wrap(staged.block);
                return staged;
            }
        }
        if (buffer == null || (!memory.tryWrap(buffer) && !devices.tryWrap(pointerOf(buffer), memory))) {
            if (buffer != null && Segments.isSegment(buffer)) {
                return openSegment(
                        payload, buffer, start, end, blocking ? Segments.Use.BLOCKING : Segments.Use.NONBLOCKING);
            }
            throw ErrorClass.BUFFER.error(
                    "%s is not a buffer: pass a one-dimensional primitive array, a java.nio buffer, a MemorySegment"
                            + " (from Java 22), a DeviceBuffer or a JCuda pointer",
                    buffer == null ? "null" : buffer.getClass().getTypeName());
        }
        long size = memory.size();
        if (memory.owner() instanceof Buffer direct) {
            memory.wrapAddress(MemoryKind.NATIVE, memory.address(), size, NioBuffers.uncut(direct));
        }
        long gained = start < 0 ? extendBackwards(memory, -start) : 0;
        if (start < -gained || end > size) {
            throw outside(payload, start, end, memory.kind() == MemoryKind.HEAP, size);
        } else if (gained > 0) {
            payload.describe(gained, payload.layout(), payload.count());
        }
        return null;
    }

    private @Nullable StagedBuffer openSegment(
            Payload payload, Object segment, long start, long end, Segments.Use use) {
        if (start < 0 || end > Segments.sizeOf(segment)) {
            throw outside(payload, start, end, false, Segments.sizeOf(segment));
        }
        segments = segments != null ? segments : new Segments(pool);
        Lease lease = segments.open(segment, end, accessBy(payload), use, payload.memory);
        if (lease != null) {
            untaken = lease.before(untaken);
        }
        return lease instanceof StagedBuffer staged ? staged : null;
    }

    private Access accessBy(Payload payload) {
        return payload == source ? Access.READ : payload == inbox ? Access.RECEIVE : Access.UPDATE;
    }

    /** Lets a slice's memory begin earlier, for a negative displacement, and returns by how many bytes. */
    private static long extendBackwards(Memory memory, long wanted) {
        if (memory.owner() instanceof Buffer slice && NioBuffers.reachesBack(memory.address(), wanted)) {
            memory.wrapAddress(MemoryKind.NATIVE, memory.address() - wanted, memory.size() + wanted, slice);
            return wanted;
        }
        return memory.kind() == MemoryKind.HEAP ? memory.extendBackwards() : 0;
    }

    private Object pointerOf(Object buffer) {
        if (buffer instanceof DeviceBuffer<?> device) {
            untaken = device.lease(devices).before(untaken);
            return device.pointer();
        }
        return buffer;
    }

    /** Native code can neither keep an arena open, nor reach the array that a heap buffer hides. */
    private static boolean needsStaging(Buffer buffer) {
        return buffer.isDirect() ? NioBuffers.canBeClosed(buffer) : !buffer.hasArray();
    }

    private static long bytesOf(Buffer buffer) {
        return (long) buffer.capacity() * NioBuffers.elementOf(buffer).unit;
    }

    /** Programs for Open MPI expect Java's own exception for an array, whatever the error handler. */
    private static RuntimeException outside(Payload payload, long start, long end, boolean array, long size) {
        String text =
                (payload.count() == 0 ? "the blocks need" : "a count of " + payload.count() + " needs") + " bytes "
                        + start + " to " + end + (array ? " of an array of " : " of a buffer of ") + size + " bytes";
        String remedy = "; to reach before a direct slice, cut it with MPI.slice or from MPI.newXxxBuffer, and pass any"
                + " other buffer whole";
        return array
                ? new ArrayIndexOutOfBoundsException(text)
                : new RondoException(ErrorClass.BUFFER, start < 0 ? text + remedy : text);
    }
}

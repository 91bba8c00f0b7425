package io.rondo.memory;

import io.rondo.diagnostics.ErrorClass;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A span of bytes in an array, in native memory or on a device, with 64-bit offsets and checked bounds.
 *
 * <p>It is a flyweight: the {@code wrap} methods point it somewhere else, so that a message needs no new object. Whoever
 * keeps a span beyond the call that passed it therefore wraps it in an instance of their own. Numbers are in native
 * byte order, and can be read and written only in native and pinned memory; {@link HostCopy} moves bytes in bulk.
 */
public final class Memory {
    static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final int CACHE_LINE = 64;
    private static final int PAGE = 4096;
    private static final int NEARBY = 1 << 29;

    private MemoryKind kind = MemoryKind.NATIVE;
    private PrimitiveType element = PrimitiveType.BYTE;

    /** The array, or else whatever keeps the address valid. */
    private @Nullable Object owner;

    /** The byte offset in the array, or else the address. */
    private long start;

    private long size;

    /** Allocates native memory with undefined contents, which lasts until {@link #free}. */
    public static Memory allocate(long bytes) {
        long address = RawMemory.allocate(Math.max(bytes, 1), bytes < PAGE ? CACHE_LINE : PAGE);
        if (address == 0) {
            throw ErrorClass.NO_MEM.error("cannot allocate %d bytes of native memory", bytes);
        }
        return new Memory().wrapAddress(MemoryKind.NATIVE, address, bytes, null);
    }

    /** A new span over the whole of a primitive array or a buffer. */
    public static Memory of(Object arrayOrBuffer) {
        Memory memory = new Memory();
        if (!memory.tryWrap(arrayOrBuffer)) {
            throw new IllegalArgumentException("not a primitive array or a buffer: " + arrayOrBuffer.getClass());
        }
        return memory;
    }

    /** Frees what {@link #allocate} returned. */
    public void free() {
        RawMemory.free(start);
        clear();
    }

    /**
     * Points at the whole of a primitive array or a buffer, whatever the buffer's position and limit.
     *
     * @return false, with nothing changed, for any other object
     * @throws UnsupportedOperationException for a heap buffer that does not reveal its array
     */
    public boolean tryWrap(Object object) {
        PrimitiveType arrayElement = PrimitiveType.ofArray(object);
        if (arrayElement != null) {
            wrapArray(object, arrayElement, 0, arrayElement.bytesOf(object));
            return true;
        }
        if (!(object instanceof Buffer buffer)) {
            return false;
        }
        PrimitiveType type = PrimitiveType.ofBuffer(buffer);
        long bytes = (long) buffer.capacity() << type.shift;
        if (buffer.isDirect()) {
            wrapAddress(MemoryKind.NATIVE, BufferAddress.of(buffer), bytes, buffer);
        } else {
            wrapArray(buffer.array(), type, (long) buffer.arrayOffset() << type.shift, bytes);
        }
        return true;
    }

    /** Points at memory outside the heap, and keeps its owner reachable. */
    public Memory wrapAddress(MemoryKind newKind, long address, long bytes, @Nullable Object newOwner) {
        return point(newKind, newOwner, address, bytes);
    }

    /** Points at all that another span covers. */
    public Memory wrap(Memory other) {
        return wrap(other, 0, other.size);
    }

    /** Points at part of another span, which may be this one. */
    public Memory wrap(Memory other, long offset, long bytes) {
        other.check(offset, bytes);
        if (element != other.element) {
            element = other.element;
        }
        return point(other.kind, other.owner, other.start + offset, bytes);
    }

    /** A new span over part of this one. */
    public Memory slice(long offset, long bytes) {
        return new Memory().wrap(this, offset, bytes);
    }

    /**
     * Moves the start back to that of the array or direct buffer that this span was sliced from, for a datatype with
     * negative displacements. Returns by how many bytes.
     */
    public long extendBackwards() {
        long gained = 0;
        if (kind == MemoryKind.HEAP) {
            gained = start;
        } else if (owner instanceof Buffer slice && RawMemory.parentOf(slice) instanceof Buffer parent) {
            gained = start - BufferAddress.of(parent);
        }
        start -= gained;
        size += gained;
        return gained;
    }

    /** Points at nothing, so that the collector may take what this pointed at. */
    public void clear() {
        owner = null;
        size = 0;
    }

    public MemoryKind kind() {
        return kind;
    }

    public boolean onDevice() {
        return kind == MemoryKind.DEVICE;
    }

    public long size() {
        return size;
    }

    /** The array, buffer or allocation that this span lies in. */
    public @Nullable Object owner() {
        return owner;
    }

    /** The address of the first byte. Heap memory has none. */
    public long address() {
        if (kind == MemoryKind.HEAP) {
            throw new IllegalStateException("heap memory has no address");
        }
        return start;
    }

    /** Whether both spans begin at the same byte. */
    public boolean startsWith(Memory other) {
        return start == other.start && array() == other.array();
    }

    /** Whether a range of this span shares a byte with a range of another. */
    public boolean overlaps(long from, long to, Memory other, long otherFrom, long otherTo) {
        return array() == other.array() && start + from < other.start + otherTo && other.start + otherFrom < start + to;
    }

    public int getInt(long offset) {
        return windowAt(offset, Integer.BYTES).getInt(indexOf(offset));
    }

    public void putInt(long offset, int value) {
        windowAt(offset, Integer.BYTES).putInt(indexOf(offset), value);
    }

    public long getLong(long offset) {
        return windowAt(offset, Long.BYTES).getLong(indexOf(offset));
    }

    public void putLong(long offset, long value) {
        windowAt(offset, Long.BYTES).putLong(indexOf(offset), value);
    }

    /** Fills a short array. */
    public void getBytes(long offset, byte[] into) {
        windowAt(offset, into.length).get(indexOf(offset), into);
    }

    public void putBytes(long offset, byte[] from) {
        windowAt(offset, from.length).put(indexOf(offset), from);
    }

    /**
     * Reads an aligned word, and with it everything that its writer wrote before {@link #putLongRelease}. An aligned
     * word is read in one piece, and a fence beside that compiles several times faster than a {@code VarHandle} access.
     */
    public long getLongAcquire(long offset) {
        long value = getLong(offset);
        VarHandle.acquireFence();
        return value;
    }

    public void putLongRelease(long offset, long value) {
        VarHandle.releaseFence();
        putLong(offset, value);
    }

    public boolean compareAndSetLong(long offset, long expected, long value) {
        return LONGS.compareAndSet(windowAt(offset, Long.BYTES), indexOf(offset), expected, value);
    }

    public long getAndAddLong(long offset, long delta) {
        return (long) LONGS.getAndAdd(windowAt(offset, Long.BYTES), indexOf(offset), delta);
    }

    /** A native-order buffer over part of native or pinned memory. It does not keep that memory alive. */
    public ByteBuffer asByteBuffer(long offset, int bytes) {
        return RawMemory.view(addressAt(offset, bytes), bytes).order(ByteOrder.nativeOrder());
    }

    @Nullable
    Object array() {
        return kind == MemoryKind.HEAP ? owner : null;
    }

    PrimitiveType element() {
        return element;
    }

    /** Checks a range of host memory, and returns its place as {@link RawMemory} takes it beside {@link #array}. */
    long locate(long offset, long bytes) {
        if (kind == MemoryKind.DEVICE || (offset | bytes) < 0 || bytes > size - offset) {
            throw refusal(offset, bytes);
        }
        return start + offset;
    }

    long addressAt(long offset, int bytes) {
        if (kind == MemoryKind.HEAP || kind == MemoryKind.DEVICE || offset < 0 || offset > size - bytes) {
            throw refusal(offset, bytes);
        }
        return start + offset;
    }

    /** Nearby offsets share a window, so that the compiler finds it once for all fields of a header. */
    private ByteBuffer windowAt(long offset, int bytes) {
        addressAt(offset, bytes);
        return Window.bytesAround(start + (offset & -NEARBY));
    }

    private int indexOf(long offset) {
        return Window.index(start + (offset & -NEARBY)) + ((int) offset & (NEARBY - 1));
    }

    private void check(long offset, long bytes) {
        if ((offset | bytes) < 0 || bytes > size - offset) {
            throw refusal(offset, bytes);
        }
    }

    /** Kept apart from the checks, which are compiled into every access. */
    private RuntimeException refusal(long offset, long bytes) {
        return (offset | bytes) < 0 || bytes > size - offset
                ? new IndexOutOfBoundsException(bytes + " bytes at offset " + offset + " of a span of " + size)
                : new IllegalStateException(kind + " memory cannot be touched in this way");
    }

    private void wrapArray(Object array, PrimitiveType type, long offset, long bytes) {
        if (element != type) {
            element = type;
        }
        point(MemoryKind.HEAP, array, offset, bytes);
    }

    /** Storing a reference costs a collector's barrier, with a fence under G1, so unchanged ones are left alone. */
    @SuppressWarnings("ReferenceEquality")
    private Memory point(MemoryKind newKind, @Nullable Object newOwner, long newStart, long newSize) {
        if (kind != newKind) {
            kind = newKind;
        }
        if (owner != newOwner) {
            owner = newOwner;
        }
        start = newStart;
        size = newSize;
        return this;
    }
}

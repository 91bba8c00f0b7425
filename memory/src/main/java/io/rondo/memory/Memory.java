package io.rondo.memory;

import io.rondo.diagnostics.ErrorClass;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A span of bytes in an array, in native memory or on a device, with 64-bit offsets and checked bounds.
 *
 * <p>It is a flyweight: the {@code wrap} methods point it somewhere else, so that a message needs no new object. Whoever
 * keeps a span beyond the call that passed it therefore wraps it in an instance of their own. Numbers are in native
 * byte order, and can be read and written only in native and pinned memory; {@link HostCopy} moves bytes in bulk.
 */
public final class Memory {
    private static final int CACHE_LINE = 64;
    private static final int PAGE = 4096;

    private MemoryKind kind = MemoryKind.NATIVE;

    /** The array, or else whatever keeps the address valid. */
    private @Nullable Object owner;

    /** The byte offset in the array, or else the address. */
    private long start;

    private long size;

    /** Allocates native memory with undefined contents, which lasts until {@link #free}. It is its own owner. */
    public static Memory allocate(long bytes) {
        long address = RawMemory.allocate(Math.max(bytes, 1), bytes < PAGE ? CACHE_LINE : PAGE);
        if (address == 0) {
            throw ErrorClass.NO_MEM.error("cannot allocate %d bytes of native memory", bytes);
        }
        Memory allocation = new Memory();
        return allocation.wrapAddress(MemoryKind.NATIVE, address, bytes, allocation);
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
        if (object instanceof Buffer buffer) {
            int element = elementBytes(buffer);
            long bytes = (long) buffer.capacity() * element;
            if (buffer.isDirect()) {
                wrapAddress(MemoryKind.NATIVE, RawMemory.addressOf(buffer), bytes, buffer);
            } else {
                wrapAddress(MemoryKind.HEAP, (long) buffer.arrayOffset() * element, bytes, buffer.array());
            }
            return true;
        }
        int element = elementBytesOfArray(object);
        if (element > 0) {
            wrapAddress(MemoryKind.HEAP, 0, (long) Array.getLength(object) * element, object);
        }
        return element > 0;
    }

    /** Points at an address and keeps its owner reachable. In the heap, the owner is an array and the address an offset. */
    @SuppressWarnings("ReferenceEquality")
    public Memory wrapAddress(MemoryKind newKind, long address, long bytes, @Nullable Object newOwner) {
        // Storing a reference costs a collector's barrier, with a fence under G1, so unchanged ones are left alone.
        if (kind != newKind) {
            kind = newKind;
        }
        if (owner != newOwner) {
            owner = newOwner;
        }
        start = address;
        size = bytes;
        return this;
    }

    /** Points at all that another span covers. */
    public Memory wrap(Memory other) {
        return wrap(other, 0, other.size);
    }

    /** Points at part of another span, which may be this one. */
    public Memory wrap(Memory other, long offset, long bytes) {
        if ((offset | bytes) < 0 || bytes > other.size - offset) {
            throw other.refusal(offset, bytes);
        }
        return wrapAddress(other.kind, other.start + offset, bytes, other.owner);
    }

    /** A new span over part of this one. */
    public Memory slice(long offset, long bytes) {
        return new Memory().wrap(this, offset, bytes);
    }

    /**
     * Moves the start of a span back to that of its array, for a datatype with negative displacements. Returns by how
     * many bytes, which is 0 for any other memory.
     */
    public long extendBackwards() {
        long gained = kind == MemoryKind.HEAP ? start : 0;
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
        return RawMemory.getInt(addressAt(offset, Integer.BYTES));
    }

    public void putInt(long offset, int value) {
        RawMemory.putInt(addressAt(offset, Integer.BYTES), value);
    }

    /** Reads several words in one native call, which costs little more than reading one. */
    public void getLongs(long offset, long[] into, int count) {
        RawMemory.getLongs(addressAt(offset, count * Long.BYTES), into, count);
    }

    public void putLongs(long offset, long[] from, int count) {
        RawMemory.putLongs(addressAt(offset, count * Long.BYTES), from, count);
    }

    public void getBytes(long offset, byte[] into) {
        RawMemory.getBytes(addressAt(offset, into.length), into, into.length);
    }

    public void putBytes(long offset, byte[] from) {
        RawMemory.putBytes(addressAt(offset, from.length), from, from.length);
    }

    /** Reads an aligned word, and with it everything that its writer wrote before {@link #putLong}: acquire and release. */
    public long getLong(long offset) {
        return RawMemory.getLong(addressAt(offset, Long.BYTES));
    }

    public void putLong(long offset, long value) {
        RawMemory.putLong(addressAt(offset, Long.BYTES), value);
    }

    public boolean compareAndSetLong(long offset, long expected, long value) {
        return RawMemory.compareAndSetLong(addressAt(offset, Long.BYTES), expected, value);
    }

    /** Atomically writes a value if the word is less than a bound, and returns what the word then holds. */
    public long putLongIfBelow(long offset, long bound, long value) {
        return RawMemory.putLongIfBelow(addressAt(offset, Long.BYTES), bound, value);
    }

    public long getAndAddLong(long offset, long delta) {
        return RawMemory.getAndAddLong(addressAt(offset, Long.BYTES), delta);
    }

    /** A native-order buffer over part of native or pinned memory. It does not keep that memory alive. */
    public ByteBuffer asByteBuffer(long offset, int bytes) {
        return RawMemory.view(addressAt(offset, bytes), bytes).order(ByteOrder.nativeOrder());
    }

    /** The array, or null for memory that has an address. Native code takes it beside {@link #locate}. */
    public @Nullable Object array() {
        return kind == MemoryKind.HEAP ? owner : null;
    }

    /** Checks a range of host memory, and returns its byte offset in the {@link #array}, or else its address. */
    public long locate(long offset, long bytes) {
        if (kind == MemoryKind.DEVICE || (offset | bytes) < 0 || bytes > size - offset) {
            throw refusal(offset, bytes);
        }
        return start + offset;
    }

    private long addressAt(long offset, int bytes) {
        if (kind == MemoryKind.HEAP || kind == MemoryKind.DEVICE || offset < 0 || offset > size - bytes) {
            throw refusal(offset, bytes);
        }
        return start + offset;
    }

    /** Kept apart from the checks, which are compiled into every access. */
    private RuntimeException refusal(long offset, long bytes) {
        return (offset | bytes) < 0 || bytes > size - offset
                ? new IndexOutOfBoundsException(bytes + " bytes at offset " + offset + " of a span of " + size)
                : new IllegalStateException(kind + " memory cannot be touched in this way");
    }

    /** 0 for an object that is no primitive array. */
    private static int elementBytesOfArray(Object array) {
        if (array instanceof byte[] || array instanceof boolean[]) {
            return Byte.BYTES;
        } else if (array instanceof double[] || array instanceof long[]) {
            return Long.BYTES;
        } else if (array instanceof int[] || array instanceof float[]) {
            return Integer.BYTES;
        }
        return array instanceof char[] || array instanceof short[] ? Short.BYTES : 0;
    }

    private static int elementBytes(Buffer buffer) {
        if (buffer instanceof ByteBuffer) {
            return Byte.BYTES;
        } else if (buffer instanceof DoubleBuffer || buffer instanceof LongBuffer) {
            return Long.BYTES;
        }
        return buffer instanceof CharBuffer || buffer instanceof ShortBuffer ? Short.BYTES : Integer.BYTES;
    }
}

package mpi;

import io.rondo.datatype.Dense;
import io.rondo.datatype.Layout;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.BlockPool;
import io.rondo.memory.Memory;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A copy in native memory that an operation uses in place of a {@code java.nio} buffer or a segment. Bytes go to and fro by the
 * buffer's own methods, which reach a hidden array, swap bytes, and refuse an arena that is closed or closing.
 *
 * <p>The copy has the buffer's offsets, but only the parts that the call names are copied either way: the gaps between
 * them may belong to other operations.
 */
abstract class StagedBuffer extends Lease {
    final Memory block;
    private final BlockPool pool;
    private final int elementBytes;
    private final Access access;
    private final List<Part> parts = new ArrayList<>();

    /** What an operation does with a buffer. */
    enum Access {
        READ,
        /** It writes as much as a message brings. */
        RECEIVE,
        /** It may read any of it, and write any of it. */
        UPDATE
    }

    private record Part(long offset, Layout layout, long bytes) {}

    /** Takes over a block of the pool, for a buffer that can be copied only in whole elements of this size. */
    StagedBuffer(BlockPool pool, Memory block, int elementBytes, Access access) {
        this.pool = pool;
        this.block = block;
        this.elementBytes = elementBytes;
        this.access = access;
    }

    /** Makes room for the buffer's bytes up to {@code end}, with its elements in the given order. */
    static StagedBuffer of(BlockPool pool, Buffer original, long end, ByteOrder order, Access access) {
        int unit = NioBuffers.elementOf(original).unit;
        long room = (end + unit - 1) & -unit;
        if (room > Integer.MAX_VALUE) {
            throw ErrorClass.BUFFER.error("a read-only heap buffer can be used up to 2 GiB; pass its array");
        }
        Memory block = pool.take(room);
        Buffer buffer = original.duplicate().clear();
        Buffer copy = viewLike(original, block.asByteBuffer(0, (int) room).order(order));
        return new StagedBuffer(pool, block, unit, access) {
            @Override
            void copy(long offset, long bytes, boolean back) {
                int first = (int) (offset / unit);
                put(
                        back ? copy : buffer,
                        back ? buffer : copy,
                        first,
                        (int) ((offset + bytes + unit - 1) / unit) - first);
            }
        };
    }

    /** Copies the elements that hold these bytes from the buffer to the block, or back. */
    abstract void copy(long offset, long bytes, boolean back);

    /** Adds some elements to the copy. */
    void add(long offset, Layout layout, long count) {
        Part part = new Part(offset, layout, layout.size() * count);
        if (part.bytes > 0) {
            // One element is enough to show that the arena is open.
            transfer(part, onlyReceives(part) ? 1 : part.bytes, false);
            parts.add(part);
        }
    }

    @Override
    void release(long arrived) {
        try {
            for (Part part : access == Access.READ ? List.<Part>of() : parts) {
                transfer(part, onlyReceives(part) ? Math.min(arrived & -elementBytes, part.bytes) : part.bytes, true);
            }
        } finally {
            pool.give(block);
        }
    }

    /** Whether only what arrives need be copied. Not so if a receive may write part of one of the buffer's elements. */
    private boolean onlyReceives(Part part) {
        return access == Access.RECEIVE
                && (elementBytes == 1 || (part.layout instanceof Dense && part.layout.size() % elementBytes == 0));
    }

    private void transfer(Part part, long bytes, boolean back) {
        try {
            part.layout.walk(part.offset, 0, bytes, (offset, blockBytes, stride, blocks) -> {
                for (long i = 0, at = offset; i < blocks; i++, at += stride) {
                    copy(at, blockBytes, back);
                }
            });
        } catch (RuntimeException e) {
            // An IllegalStateException, or a WrongThreadException, which Java 17 does not know.
            throw ErrorClass.BUFFER.error("the buffer's Arena is closed, or confined to another thread: %s", e);
        }
    }

    private static Buffer viewLike(Buffer model, ByteBuffer bytes) {
        return switch (NioBuffers.elementOf(model)) {
            case CHAR -> bytes.asCharBuffer();
            case SHORT -> bytes.asShortBuffer();
            case INT -> bytes.asIntBuffer();
            case LONG -> bytes.asLongBuffer();
            case FLOAT -> bytes.asFloatBuffer();
            case DOUBLE -> bytes.asDoubleBuffer();
            default -> bytes;
        };
    }

    private static void put(Buffer from, Buffer to, int index, int length) {
        switch (NioBuffers.elementOf(to)) {
            case CHAR -> ((CharBuffer) to).put(index, (CharBuffer) from, index, length);
            case SHORT -> ((ShortBuffer) to).put(index, (ShortBuffer) from, index, length);
            case INT -> ((IntBuffer) to).put(index, (IntBuffer) from, index, length);
            case LONG -> ((LongBuffer) to).put(index, (LongBuffer) from, index, length);
            case FLOAT -> ((FloatBuffer) to).put(index, (FloatBuffer) from, index, length);
            case DOUBLE -> ((DoubleBuffer) to).put(index, (DoubleBuffer) from, index, length);
            default -> ((ByteBuffer) to).put(index, (ByteBuffer) from, index, length);
        }
    }
}

package io.rondo.datatype;

import io.rondo.memory.BlockCopier;
import io.rondo.memory.BlockTable;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * The one buffer model: {@code count} elements of a layout, the first at a byte offset in some memory. Its packed form,
 * the data without the gaps, is what travels.
 *
 * <p>Like {@link Memory} it is a flyweight: whoever keeps a payload beyond the call that passed it {@link #set}s their own.
 */
public final class Payload {
    public final Memory memory = new Memory();

    /** Up to 24 bits that a message carries in its envelope, for an API that checks types. They play no part in matching. */
    public int stamp;

    private @Nullable Packing packing;
    private Layout layout = Layout.BYTE;
    private ValueOrder order = ValueOrder.UNKNOWN;
    private long offset;
    private long count;
    private long bytes;
    private long start;
    private boolean contiguous = true;

    /** A new payload of all the bytes of a span. */
    public static Payload of(Memory memory) {
        return new Payload().set(memory, 0, Layout.BYTE, memory.size());
    }

    /** Describes a buffer. Bounds are checked when bytes move. */
    public Payload set(Memory newMemory, long newOffset, Layout newLayout, long newCount) {
        memory.wrap(newMemory);
        order = ValueOrder.UNKNOWN;
        return describe(newOffset, newLayout, newCount);
    }

    @SuppressWarnings("ReferenceEquality")
    public Payload set(Payload other) {
        memory.wrap(other.memory);
        if (layout != other.layout) {
            layout = other.layout;
        }
        order = other.order;
        stamp = other.stamp;
        offset = other.offset;
        count = other.count;
        bytes = other.bytes;
        start = other.start;
        contiguous = other.contiguous;
        return this;
    }

    /** Describes other elements of the same {@link #memory}, which the caller may just have pointed elsewhere. */
    @SuppressWarnings("ReferenceEquality") // Skips a collector's barrier, as Memory does.
    public Payload describe(long newOffset, Layout newLayout, long newCount) {
        if (layout != newLayout) {
            layout = newLayout;
        }
        offset = newOffset;
        count = newCount;
        bytes = Math.multiplyExact(newLayout.size(), newCount);
        contiguous = bytes == 0 || newLayout.isContiguous(newCount);
        start = newOffset + newLayout.trueLowerBound() + (contiguous ? 0 : Math.min(0, lastOrigin()));
        return this;
    }

    /** Lets go of the memory, and describes nothing. */
    public void clear() {
        memory.clear();
        count = 0;
        bytes = 0;
    }

    /** Says in which byte order the memory holds its values. */
    public Payload inOrder(ValueOrder newOrder) {
        order = newOrder;
        return this;
    }

    public ValueOrder order() {
        return order;
    }

    public long offset() {
        return offset;
    }

    public Layout layout() {
        return layout;
    }

    public long count() {
        return count;
    }

    /** The size of the packed form. */
    public long bytes() {
        return bytes;
    }

    /** Whether the packed form lies in memory as it is. */
    public boolean isContiguous() {
        return contiguous;
    }

    /** The offset in memory of the lowest byte of data. */
    public long start() {
        return start;
    }

    /** The offset in memory just past the highest byte of data. */
    public long end() {
        return contiguous
                ? Math.addExact(start, bytes)
                : offset + layout.trueLowerBound() + layout.trueExtent() + Math.max(0, lastOrigin());
    }

    /** Points {@code view} at part of the packed form of a contiguous payload, and returns it. */
    public Memory view(long position, long length, Memory view) {
        return view.wrap(memory, start + position, length);
    }

    /** A new payload of part of the packed form, which need not be whole elements. */
    public Payload part(long position, long length) {
        return contiguous
                ? new Payload().set(memory, start + position, Layout.BYTE, length)
                : new Payload().set(memory, offset, Excerpt.of(layout, count, position, length), 1);
    }

    /** Copies part of the packed form of a payload in host memory to {@code to}. */
    public void pack(long position, Memory to, long toOffset, long length) {
        if (!contiguous) {
            pack(position, to, toOffset, length, BlockCopier.HOST);
        } else if (length > 0) {
            HostCopy.copy(memory, start + position, to, toOffset, length);
        }
    }

    /** Fills part of a payload in host memory from packed bytes. */
    public void unpack(long position, Memory from, long fromOffset, long length) {
        if (!contiguous) {
            unpack(position, from, fromOffset, length, BlockCopier.HOST);
        } else if (length > 0) {
            HostCopy.copy(from, fromOffset, memory, start + position, length);
        }
    }

    /** Packs through a mover, such as a device. */
    public void pack(long position, Memory to, long toOffset, long length, BlockCopier mover) {
        packing().run(position, length, to, toOffset, true, mover);
    }

    /** Unpacks through a mover, such as a device. */
    public void unpack(long position, Memory from, long fromOffset, long length, BlockCopier mover) {
        packing().run(position, length, from, fromOffset, false, mover);
    }

    /** Made on first use, since a rank may hold a payload each for a million contiguous messages. */
    private Packing packing() {
        if (packing == null) {
            packing = new Packing();
        }
        return packing;
    }

    private long lastOrigin() {
        return Math.multiplyExact(count - 1, layout.extent());
    }

    /** Moves each block of a walk to or from the next bytes of the packed form. */
    private final class Packing implements Layout.Visitor {
        private final Memory packed = new Memory();
        private BlockCopier mover = BlockCopier.HOST;
        private boolean outward;
        private long done;

        void run(long position, long length, Memory other, long otherOffset, boolean toPacked, BlockCopier through) {
            if (length > 0) {
                packed.wrap(other, otherOffset, length);
                mover = through;
                outward = toPacked;
                done = 0;
                layout.walk(offset, position, length, this);
                packed.clear();
            }
        }

        @Override
        public void visit(long at, long blockBytes, long stride, long blocks) {
            move(at, stride, done, blockBytes, blockBytes, blocks);
            done += blockBytes * blocks;
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        public void visitListed(long origin, BlockTable table, long stride, long position, long length) {
            if (mover == BlockCopier.HOST) {
                HostCopy.copyListed(memory, origin, table, stride, position, packed, done, length, outward);
                done += length;
                return;
            }
            // A mover is quick only at equally spaced blocks, so it gets each block of all whole rounds at once.
            long head = Math.min(length, Math.floorMod(-position, table.size()));
            long rounds = (length - head) / table.size();
            long whole = rounds * table.size();
            Layout.Visitor.super.visitListed(origin, table, stride, position, head);
            long first = origin + (position + head) / table.size() * stride;
            for (int block = 0; rounds > 0 && block < table.blocks(); block++) {
                move(
                        first + table.offset(block),
                        stride,
                        done + table.position(block),
                        table.size(),
                        table.bytes(block),
                        rounds);
            }
            done += whole;
            Layout.Visitor.super.visitListed(origin, table, stride, position + head + whole, length - head - whole);
        }

        private void move(long at, long stride, long packedAt, long packedStride, long blockBytes, long blocks) {
            if (outward) {
                mover.move(memory, at, stride, packed, packedAt, packedStride, blockBytes, blocks);
            } else {
                mover.move(packed, packedAt, packedStride, memory, at, stride, blockBytes, blocks);
            }
        }
    }
}

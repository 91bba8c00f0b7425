package io.rondo.collective.schedule;

import io.rondo.collective.op.NumberType;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.memory.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The send or the receive buffer of {@link CollectiveArguments}: one block, or a block for each peer. It is absent where
 * MPI ignores the buffer, and where MPI says {@code MPI_IN_PLACE}.
 */
@SuppressWarnings("ReferenceEquality") // Equal layouts that are different objects only cost another schedule.
public final class BufferArgument {
    private final Region.Place place;

    private final Memory ownMemory = new Memory();

    /** The caller's flyweight, or in a schedule's copy one of its own. */
    Memory memory = ownMemory;

    /** Where the displacements count from. */
    long origin;

    Layout layout = Layout.BYTE;
    ValueOrder order = ValueOrder.UNKNOWN;
    boolean onDevice;

    /** 0 if the buffer is absent. */
    int blocks;

    /** What the elements are, if the datatype says more than bytes. */
    @Nullable
    NumberType elementType;

    private long count;
    private int @Nullable [] counts;
    private int @Nullable [] displacements;
    private Layout @Nullable [] layouts;

    /** With counts, the sum of those before each block, and then of all. */
    private long[] countsBefore = {};

    BufferArgument(Region.Place place) {
        this.place = place;
    }

    /** Describes consecutive blocks of {@code blockCount} elements each. The payload's own count is ignored. */
    public BufferArgument set(Payload buffer, long blockCount, int newBlocks, @Nullable NumberType type) {
        Memory span = buffer.memory;
        if (memory != span || layout != buffer.layout() || elementType != type) {
            memory = span;
            layout = buffer.layout();
            elementType = type;
        }
        origin = buffer.offset();
        order = span.size() > 0 ? buffer.order() : ValueOrder.UNKNOWN;
        onDevice = span.onDevice();
        count = blockCount;
        blocks = newBlocks;
        return this;
    }

    /**
     * Gives the blocks counts of their own, places if there are displacements, and layouts if there are any.
     * Displacements are in extents, or with layouts in bytes. The arrays may be longer than needed.
     */
    public void vary(int @Nullable [] newCounts, int @Nullable [] newDisplacements, Layout @Nullable [] newLayouts) {
        counts = newCounts;
        displacements = newDisplacements;
        layouts = newLayouts;
        if (newCounts != null) {
            countsBefore = countsBefore.length > blocks ? countsBefore : new long[blocks + 1];
            for (int block = 0; block < blocks; block++) {
                countsBefore[block + 1] = countsBefore[block] + newCounts[block];
            }
        }
    }

    public boolean isOnDevice() {
        return onDevice;
    }

    void clear() {
        blocks = 0;
        elementType = null;
        order = ValueOrder.UNKNOWN;
        onDevice = false;
        counts = null;
        displacements = null;
        layouts = null;
    }

    /** Takes the same values, in arrays of its own. */
    void copyFrom(BufferArgument other) {
        if (other.blocks > 0) {
            ownMemory.wrap(other.memory);
        }
        if (layout != other.layout || elementType != other.elementType || order != other.order) {
            layout = other.layout;
            elementType = other.elementType;
            order = other.order;
        }
        origin = other.origin;
        onDevice = other.onDevice;
        count = other.count;
        blocks = other.blocks;
        if (counts != null || other.counts != null) {
            vary(
                    copy(other.counts, counts),
                    copy(other.displacements, displacements),
                    other.layouts == null ? null : Arrays.copyOf(other.layouts, blocks));
        }
    }

    /** Becomes the input of a call in place: one block of the receive buffer, or all if that is negative. */
    void takeInPlaceInput(BufferArgument receive, int block) {
        copyFrom(receive);
        origin += block < 0 ? 0 : offsetOf(block);
        blocks = block < 0 ? blocks : 1;
    }

    /** Has a copy describe the same blocks in other memory, where they may be packed. They must have no displacements. */
    void moveTo(Memory other, long newOrigin, boolean packed) {
        ownMemory.wrap(other);
        onDevice = other.onDevice();
        origin = newOrigin;
        count *= packed ? layout.size() : 1;
        layout = packed ? Layout.BYTE : layout;
    }

    /** Whether its elements lie in memory in their packed form, whatever their number. */
    boolean isPlain() {
        return blocks == 0 || (layout.isContiguous(2) && layout.trueLowerBound() == 0);
    }

    /** Whether both have equal blocks at equal offsets. */
    boolean hasShapeOf(BufferArgument other) {
        return blocks == 0
                || (count == other.count
                        && layout == other.layout
                        && (counts == null ? other.counts == null : variesLike(other)));
    }

    long blockBytes(int block) {
        return countOf(block) * layoutOf(block).size();
    }

    long totalBytes() {
        return totalCount() * layout.size();
    }

    /** A region for each block, or one empty region if the buffer is absent. */
    List<Region> regions() {
        List<Region> regions = new ArrayList<>();
        for (int block = 0; block < blocks; block++) {
            Region.Blocks whole = new Region.Blocks(place, block, block + 1, 0);
            regions.add(new Region(place, offsetOf(block), layoutOf(block), countOf(block), whole));
        }
        return blocks == 0 ? List.of(Region.NONE) : regions;
    }

    /** Points a payload at some of these blocks, in this call, as they lie in memory from an offset on. */
    Payload bind(Region.Blocks some, Memory in, long start, Payload into) {
        int first = some.first();
        long elements = countBefore(some.end()) - countBefore(first);
        return into.set(in, start + some.origin() + offsetOf(first), layoutOf(first), elements);
    }

    Payload bindAll(Payload into) {
        return into.set(memory, origin, layout, totalCount());
    }

    private long countOf(int block) {
        return counts == null ? count : counts[block];
    }

    private long totalCount() {
        return countBefore(blocks);
    }

    private long countBefore(int block) {
        return counts == null ? block * count : countsBefore[block];
    }

    private Layout layoutOf(int block) {
        return layouts == null ? layout : layouts[block];
    }

    private long offsetOf(int block) {
        long displacement = displacements == null ? countBefore(block) : displacements[block];
        return layouts == null ? displacement * layout.extent() : displacement;
    }

    private int @Nullable [] copy(int @Nullable [] values, int @Nullable [] room) {
        if (values == null) {
            return null;
        }
        int[] copy = room != null && room.length == blocks ? room : new int[blocks];
        System.arraycopy(values, 0, copy, 0, blocks);
        return copy;
    }

    private boolean variesLike(BufferArgument other) {
        return startsAlike(counts, other.counts)
                && startsAlike(displacements, other.displacements)
                && Arrays.equals(layouts, other.layouts);
    }

    private boolean startsAlike(int @Nullable [] one, int @Nullable [] other) {
        return (one == null || other == null) ? one == other : Arrays.equals(one, 0, blocks, other, 0, blocks);
    }
}

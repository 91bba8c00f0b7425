package io.rondo.mpj;

import java.lang.reflect.Array;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A buffer of a collective: one block, or one for each rank. The core gets primitives of the base type only, in place if
 * they lie so in the program's array, and otherwise as a copy without gaps.
 */
final class Blocks {
    final Datatype type;

    // The arguments for the core, once it is open. Sizes and starts count array elements.
    @Nullable
    Object data;

    int[] sizes = {};
    int[] starts = {};

    private final @Nullable Object buf;
    private final int offset;
    private final int[] counts;
    private final int[] displacements;
    private boolean copied;

    private Blocks(@Nullable Object buf, int offset, int[] counts, int[] displacements, Datatype type) {
        this.buf = buf;
        this.offset = offset;
        this.counts = counts;
        this.displacements = displacements;
        this.type = type;
    }

    static Blocks one(@Nullable Object buf, int offset, int count, Datatype type) {
        return new Blocks(buf, offset, new int[] {count}, new int[1], type);
    }

    /** For a rank that has no use for this buffer, whatever the program has passed. */
    static Blocks none() {
        return new Blocks(null, 0, new int[0], new int[0], MPI.BYTE);
    }

    /** Equal blocks, one after the other. */
    static Blocks equal(int blocks, @Nullable Object buf, int offset, int count, Datatype type) {
        int[] counts = new int[blocks];
        int[] displacements = new int[blocks];
        long distance = (long) count * type.Extent();
        for (int block = 0; block < blocks; block++) {
            counts[block] = count;
            // Beyond any array is beyond any array, and must not wrap round into it.
            displacements[block] = (int) Math.min(block * distance, Integer.MAX_VALUE);
        }
        return new Blocks(buf, offset, counts, displacements, type);
    }

    /** Displacements count array elements from the offset. */
    static Blocks varied(
            int blocks,
            @Nullable Object buf,
            int offset,
            int @Nullable [] counts,
            int @Nullable [] displacements,
            Datatype type) {
        if (counts == null || displacements == null || Math.min(counts.length, displacements.length) < blocks) {
            throw new MPIException("MPI_ERR_COUNT: " + blocks + " ranks need as many counts and displacements");
        }
        return new Blocks(buf, offset, Arrays.copyOf(counts, blocks), displacements, type);
    }

    boolean holdsObjects() {
        return type.base == BaseType.OBJECT;
    }

    int length() {
        return counts.length;
    }

    /** A copy of one block without its gaps. */
    Object extract(int block) {
        return type.extract(buf, (long) offset + displacements[block], counts[block]);
    }

    void insert(int block, @Nullable Object packed) {
        Object arrived = packed == null ? new Object[0] : packed;
        type.insert(arrived, Array.getLength(arrived), buf, (long) offset + displacements[block], counts[block]);
    }

    Blocks openToSend() {
        int[] elements = new int[counts.length];
        for (int block = 0; block < elements.length; block++) {
            elements[block] = (int) Math.min(type.elementsIn(counts[block]), Integer.MAX_VALUE);
        }
        if (!openInPlace(elements)) {
            Object[] parts = new Object[elements.length];
            for (int block = 0; block < parts.length; block++) {
                parts[block] = extract(block);
                elements[block] = Array.getLength(parts[block]);
            }
            openCopy(elements);
            for (int block = 0; block < parts.length; block++) {
                System.arraycopy(parts[block], 0, data, starts[block], sizes[block]);
            }
        }
        return this;
    }

    /** Takes the sizes that are being sent. If they do not fit, {@link #deliver} fails, and so no other rank is held up. */
    Blocks openToReceive(int[] announced) {
        if (!openInPlace(announced)) {
            openCopy(announced);
        }
        return this;
    }

    /** The same for blocks of one size, which the core is to put one after the other. */
    void openBackToBack(int[] announced) {
        for (int block = 0; block < announced.length; block++) {
            if (displacements[block] != (long) block * announced[0]) {
                openCopy(announced);
                return;
            }
        }
        openToReceive(announced);
    }

    /** Ends a receive. */
    void deliver() {
        for (int block = 0; copied && block < sizes.length; block++) {
            Object part = type.base.newArray(sizes[block]);
            System.arraycopy(data, starts[block], part, 0, sizes[block]);
            insert(block, part);
        }
    }

    private boolean openInPlace(int[] elements) {
        int room = type.room(buf, offset);
        for (int block = 0; block < elements.length; block++) {
            long start = displacements[block];
            if (start < 0 || start + elements[block] > room || elements[block] > type.elementsIn(counts[block])) {
                return false;
            }
        }
        data = type.base.view(buf, offset);
        sizes = elements;
        starts = displacements;
        return true;
    }

    private void openCopy(int[] elements) {
        copied = true;
        sizes = elements;
        starts = new int[elements.length];
        long total = 0;
        for (int block = 0; block < elements.length; block++) {
            starts[block] = (int) total;
            total += elements[block];
        }
        data = type.base.newArray(total);
    }
}

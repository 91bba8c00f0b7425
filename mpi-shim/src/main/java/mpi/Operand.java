package mpi;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import org.jspecify.annotations.Nullable;

/**
 * The sending or the receiving arguments of a {@link CollectiveCall}, unchecked until a payload is asked for. What a call
 * does not give is null.
 */
final class Operand {
    @Nullable
    Object buffer;

    int count;
    int @Nullable [] counts;
    int @Nullable [] displacements;

    private final Buffers buffers;
    private final boolean written;
    private @Nullable Datatype type;
    private boolean given;
    private Datatype @Nullable [] types;

    Operand(Buffers buffers, boolean written) {
        this.buffers = buffers;
        this.written = written;
    }

    @SuppressWarnings("ReferenceEquality") // Skips a collector's barrier, as Memory does.
    Operand set(@Nullable Object newBuffer, int newCount, @Nullable Datatype newType) {
        buffer = newBuffer;
        count = newCount;
        given = true;
        if (type != newType) {
            type = newType;
        }
        return this;
    }

    void divide(int @Nullable [] newCounts, int @Nullable [] newDisplacements, Datatype @Nullable [] newTypes) {
        counts = newCounts;
        displacements = newDisplacements;
        types = newTypes;
    }

    void clear() {
        buffer = null;
        given = false;
        divide(null, null, null);
    }

    Datatype type() {
        return Buffers.present(type);
    }

    /** Whether the form of the call has these arguments at all. */
    boolean isGiven() {
        return given;
    }

    /** Takes the other side's buffer for want of one, as a form with one buffer means it away from the root. */
    Operand orElse(Operand other) {
        if (buffer == null) {
            buffer = other.buffer;
        }
        return this;
    }

    /** The counts of so many peers' blocks. */
    int[] counts(int peers) {
        return list(counts, peers, "counts", ErrorClass.COUNT);
    }

    /** The buffer as one block. */
    Payload whole() {
        return elements(count);
    }

    /** So many elements, whatever count the call gave. */
    Payload elements(long wanted) {
        return written ? buffers.target(buffer, wanted, type()) : buffers.source(buffer, wanted, type());
    }

    /** Equal blocks, one after another. The payload describes the first. */
    Payload blocks(int peers) {
        Payload all = elements(Datatype.checkCount(count) * peers);
        return all.describe(all.offset(), all.layout(), count);
    }

    /** Blocks with counts of their own, at displacements in extents. */
    Payload variedBlocks(int peers) {
        return buffers.blocks(buffer, written, peers, counts(peers), displacements(peers), type());
    }

    /** Blocks with {@link #layouts} of their own, at displacements in bytes. */
    Payload typedBlocks(Layout[] layouts) {
        return buffers.blocks(buffer, written, counts(layouts.length), displacements(layouts.length), layouts);
    }

    /** The layout of each block. The type of an empty one is not looked at. */
    Layout[] layouts(int peers) {
        int[] lengths = counts(peers);
        if (types == null || types.length < peers) {
            throw ErrorClass.TYPE.error("%d peers need as many datatypes", peers);
        }
        Layout[] layouts = new Layout[peers];
        for (int peer = 0; peer < peers; peer++) {
            layouts[peer] = lengths[peer] == 0 ? Layout.BYTE : Buffers.layoutOf(types[peer]);
        }
        return layouts;
    }

    private int[] displacements(int peers) {
        return list(displacements, peers, "displacements", ErrorClass.ARG);
    }

    private static int[] list(int @Nullable [] values, int peers, String what, ErrorClass errorClass) {
        if (values == null || values.length < peers) {
            throw errorClass.error(
                    "%d peers need as many %s, but there are %d", peers, what, values == null ? 0 : values.length);
        }
        return values;
    }
}

package mpi;

import io.rondo.collective.schedule.BufferArgument;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import org.jspecify.annotations.Nullable;

/** A buffer of a {@link CollectiveCall} as the program gave it. It is checked only if the call turns out to need it. */
@SuppressWarnings("ReferenceEquality") // Storing an unchanged reference would still cost a collector's barrier.
final class Operand {
    @Nullable
    Object buffer;

    int count;

    /** Whether the form of the call has this buffer at all. */
    boolean given;

    /** Whether that form has a count for each block. */
    boolean varied;

    private final Buffers buffers;
    private final BufferArgument argument;
    private final boolean written;
    private @Nullable Datatype type;
    private int @Nullable [] counts;
    private int @Nullable [] displacements;
    private Datatype @Nullable [] types;
    private boolean typed;

    Operand(Buffers buffers, BufferArgument argument, boolean written) {
        this.buffers = buffers;
        this.argument = argument;
        this.written = written;
    }

    Operand set(@Nullable Object newBuffer, int newCount, @Nullable Datatype newType) {
        buffer = newBuffer;
        count = newCount;
        given = true;
        if (type != newType) {
            type = newType;
        }
        return this;
    }

    Operand vary(int @Nullable [] newCounts, int @Nullable [] newDisplacements) {
        varied = true;
        counts = newCounts;
        displacements = newDisplacements;
        return this;
    }

    void varyTypes(Datatype @Nullable [] newTypes) {
        typed = true;
        types = newTypes;
    }

    void clear() {
        buffer = null;
        counts = null;
        displacements = null;
        types = null;
        given = false;
        varied = false;
        typed = false;
    }

    Datatype type() {
        return Buffers.present(type);
    }

    /** Takes the other buffer for want of one, as a form with one buffer means it away from the root. */
    Operand orElse(Operand other) {
        if (buffer == null) {
            buffer = other.buffer;
        }
        return this;
    }

    /** The counts of so many blocks; null if they are all equal. */
    int @Nullable [] counts(int blocks) {
        return varied ? list(counts, blocks, "counts", ErrorClass.COUNT) : null;
    }

    /** Checks so many elements for a reduction. */
    Payload toReduce(long elements, @Nullable Op op) {
        return buffers.operand(buffer, written, elements, type(), op);
    }

    /** Checks the vector of a reduction, and makes it the call's argument. */
    void passVector(@Nullable Op op) {
        argument.set(toReduce(count, op), count, 1, type().elementType);
    }

    /** Checks so many blocks, and makes them the call's argument. */
    void pass(int blocks) {
        if (!varied) {
            long elements = Datatype.checkCount(count) * blocks;
            argument.set(buffers.whole(buffer, written, elements, type()), count, blocks, type().elementType);
            return;
        }
        int[] lengths = list(counts, blocks, "counts", ErrorClass.COUNT);
        Layout[] layouts = typed ? layouts(lengths, blocks) : null;
        int[] offsets = list(displacements, blocks, "displacements", ErrorClass.ARG);
        Payload all = buffers.blocks(buffer, written, blocks, lengths, offsets, type(), layouts);
        for (int block = 0; types != null && layouts != null && block < blocks; block++) {
            if (lengths[block] > 0 && types[block].wide) {
                all.inOrder(Buffers.orderOf(buffer, types[block]));
            }
        }
        argument.set(all, 0, blocks, type().elementType).vary(lengths, offsets, layouts);
    }

    /** The type of an empty block is not looked at. */
    private Layout[] layouts(int[] lengths, int blocks) {
        if (types == null || types.length < blocks) {
            throw ErrorClass.TYPE.error("%d peers need as many datatypes", blocks);
        }
        Layout[] layouts = new Layout[blocks];
        for (int block = 0; block < blocks; block++) {
            layouts[block] = lengths[block] == 0 ? Layout.BYTE : Buffers.layoutOf(types[block]);
        }
        return layouts;
    }

    private static int[] list(int @Nullable [] values, int blocks, String what, ErrorClass errorClass) {
        if (values == null || values.length < blocks) {
            throw errorClass.error(
                    "%d peers need as many %s, but there are %d", blocks, what, values == null ? 0 : values.length);
        }
        return values;
    }
}

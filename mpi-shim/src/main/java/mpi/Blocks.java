package mpi;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import org.jspecify.annotations.Nullable;

/** Checks that a collective's buffer holds a block for each of its peers. Each method returns the payload it is given. */
final class Blocks {
    private Blocks() {}

    /** Blocks one after another, each of {@code count} elements. The payload then describes the first. */
    static Payload equal(Payload buffer, int count, int peers) {
        long origin =
                Buffers.checkPart(buffer, buffer.offset(), 0, buffer.layout(), Datatype.checkCount(count) * peers);
        return buffer.describe(origin, buffer.layout(), count);
    }

    /** Blocks with counts of their own, at displacements in extents. */
    static Payload varied(Payload buffer, int @Nullable [] counts, int @Nullable [] displacements, int peers) {
        int[] checkedCounts = list(counts, peers, "counts", ErrorClass.COUNT);
        int[] offsets = list(displacements, peers, "displacements", ErrorClass.ARG);
        Layout layout = buffer.layout();
        long origin = buffer.offset();
        for (int peer = 0; peer < peers; peer++) {
            origin = Buffers.checkPart(buffer, origin, offsets[peer] * layout.extent(), layout, checkedCounts[peer]);
        }
        return buffer.describe(origin, layout, 0);
    }

    /** Blocks with layouts of their own, at displacements in bytes. */
    static Payload typed(Payload buffer, int[] counts, int[] displacements, Layout[] layouts) {
        list(displacements, layouts.length, "displacements", ErrorClass.ARG);
        long origin = buffer.offset();
        for (int peer = 0; peer < layouts.length; peer++) {
            origin = Buffers.checkPart(buffer, origin, displacements[peer], layouts[peer], counts[peer]);
        }
        return buffer.describe(origin, Layout.BYTE, 0);
    }

    /** The layouts for {@link #typed}. The type of an empty block is not looked at. */
    static Layout[] layouts(Datatype @Nullable [] types, int[] counts, int peers) {
        list(counts, peers, "counts", ErrorClass.COUNT);
        if (types == null || types.length < peers) {
            throw ErrorClass.TYPE.error("%d peers need as many datatypes", peers);
        }
        Layout[] layouts = new Layout[peers];
        for (int peer = 0; peer < peers; peer++) {
            layouts[peer] = counts[peer] == 0 ? Layout.BYTE : Buffers.layoutOf(types[peer]);
        }
        return layouts;
    }

    /** The length of a vector that is divided into these parts. */
    static long total(int[] counts, int parts) {
        list(counts, parts, "counts", ErrorClass.COUNT);
        long total = 0;
        for (int part = 0; part < parts; part++) {
            total += Datatype.checkCount(counts[part]);
        }
        return total;
    }

    private static int[] list(int @Nullable [] values, int peers, String what, ErrorClass errorClass) {
        if (values == null || values.length < peers) {
            throw errorClass.error(
                    "%d peers need as many %s, but there are %d", peers, what, values == null ? 0 : values.length);
        }
        return values;
    }
}

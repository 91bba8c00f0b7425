package io.rondo.file;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.TypeMap;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.BlockCopier;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;

/**
 * The bytes of a file that a rank sees: the filetype, repeated without end from a displacement on. A <em>position</em>
 * counts those bytes only, and an <em>offset</em> all bytes of the file. Immutable.
 */
public final class View {
    /** Leaves room above every offset, so that sums of offsets and sizes cannot overflow. */
    private static final long HIGHEST_OFFSET = 1L << 62;

    public final long displacement;

    /** Whether numbers lie in the file as external32 has them, and not as they do in memory. */
    public final boolean external32;

    /** The unit in which the program counts positions. */
    final long etypeBytes;

    /** Whether a later position always has a higher offset. MPI asks that of a view, but programs do without. */
    final boolean ascending;

    private final TypeMap filetype;
    private final Layout layout;

    /** The view that a file is opened with. */
    View() {
        this(0, 1, TypeMap.basic(1, 1), false);
    }

    View(long displacement, long etypeBytes, TypeMap filetype, boolean external32) {
        this.displacement = displacement;
        this.etypeBytes = Math.max(1, etypeBytes);
        this.filetype = filetype;
        this.external32 = external32;
        layout = filetype.layout;
        ascending = filetype.ascending && filetype.extent() >= filetype.trueExtent();
        if (displacement < 0 || displacement > HIGHEST_OFFSET) {
            throw ErrorClass.ARG.error("the displacement %d lies outside any file", displacement);
        } else if (isEmpty()) {
            return;
        } else if (etypeBytes == 0 || layout.size() % etypeBytes != 0) {
            throw ErrorClass.ARG.error(
                    "the filetype holds %d bytes, which is no multiple of the etype's %d", layout.size(), etypeBytes);
        } else if (layout.extent() <= 0) {
            throw ErrorClass.TYPE.error("the filetype's extent, %d, is not positive", layout.extent());
        } else if (layout.trueLowerBound() < -displacement) {
            throw ErrorClass.TYPE.error(
                    "the filetype begins at byte %d, before the file does", displacement + layout.trueLowerBound());
        }
    }

    View movedTo(long newDisplacement) {
        return new View(newDisplacement, etypeBytes, filetype, external32);
    }

    boolean isEmpty() {
        return layout.size() == 0;
    }

    boolean isContiguous() {
        return layout.isContiguous(2);
    }

    /** The position so many etypes after another. It fails unless a file can have it. */
    long move(long position, long etypes) {
        double estimate = position + (double) etypes * etypeBytes;
        requireWithinFile(estimate);
        long moved = position + etypes * etypeBytes;
        if (estimate < 0 || moved < 0) {
            throw ErrorClass.ARG.error("the offset %.0f is negative", estimate / etypeBytes);
        }
        return moved;
    }

    /** Takes a double, so that a caller's sum cannot have overflowed. */
    void requireWithinFile(double position) {
        double repetitions = isEmpty() ? 0 : Math.floor(position / layout.size());
        double end = displacement + repetitions * layout.extent() + layout.trueLowerBound() + layout.trueExtent();
        if (Math.max(position, end) > HIGHEST_OFFSET) {
            throw ErrorClass.ARG.error("the offset %.0f lies beyond the largest file", position / etypeBytes);
        }
    }

    long offsetOf(long position) {
        long[] found = {displacement};
        if (!isEmpty()) {
            walk(position, 1, (offset, bytes, stride, blocks) -> found[0] = offset);
        }
        return found[0];
    }

    /** The lowest offset that an access from a position on can touch. */
    long lowestOffset(long position) {
        return ascending ? offsetOf(position) : dataStart(position / layout.size());
    }

    /** Just past the highest offset that an access before a position can touch. */
    long endOffset(long end) {
        return ascending ? offsetOf(end - 1) + 1 : dataStart((end - 1) / layout.size()) + layout.trueExtent();
    }

    /** In an ascending view, the first position that lies at an offset or beyond it, but within the given range. */
    long positionAt(long offset, long low, long high) {
        return Math.max(low, Math.min(high, filetype.bytesBelow(offset - displacement)));
    }

    /** The position of the first etype that begins after a file's last byte; of the first filetype, unless they ascend. */
    long endOf(long fileBytes) {
        if (isEmpty() || fileBytes <= dataStart(0)) {
            return 0;
        } else if (!ascending) {
            return ((fileBytes - 1 - dataStart(0)) / layout.extent() + 1) * layout.size();
        }
        long bytes = positionAt(fileBytes, 0, Long.MAX_VALUE);
        return bytes + Math.floorMod(-bytes, etypeBytes);
    }

    /** About how many separate blocks so many bytes, one at least, lie in. */
    long blocksIn(long bytes) {
        return isContiguous() ? 1 : 1 + (bytes - 1) / (layout.size() / filetype.blocks());
    }

    /** Visits the offsets of some bytes, in the order of their positions. */
    void walk(long position, long bytes, Layout.Visitor visitor) {
        layout.walk(displacement, position, bytes, visitor);
    }

    /** Tells a copier, in few calls, how it would pack some bytes from a file that begins at {@code -base}. */
    void pack(long position, long bytes, long base, BlockCopier copier) {
        Memory nowhere = new Memory().wrapAddress(MemoryKind.NATIVE, 0, bytes, null);
        new Payload().describe(displacement - base, layout, 1).pack(position, nowhere, 0, bytes, copier);
    }

    private long dataStart(long repetition) {
        return displacement + repetition * layout.extent() + layout.trueLowerBound();
    }
}

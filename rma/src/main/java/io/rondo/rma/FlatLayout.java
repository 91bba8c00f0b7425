package io.rondo.rma;

import io.rondo.datatype.Layout;
import io.rondo.datatype.TypeMap;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A layout as it travels to a target: one element, as runs of equally spaced blocks.
 *
 * <pre>
 * | extent | runs 4 | offset, bytes of a block, stride, blocks | ... |
 * </pre>
 */
final class FlatLayout implements Layout.Visitor {
    private static final int RUN_WORDS = 4;

    private final long extent;
    private long[] words = new long[RUN_WORDS];
    private int used;

    /** Flattens a layout that is not empty. */
    FlatLayout(Layout layout) {
        extent = layout.extent();
        layout.walk(0, 0, layout.size(), this);
    }

    /** A layout with the same blocks and the same extent as the one that was written. */
    static Layout read(ByteBuffer in) {
        long extent = in.getLong();
        int runs = in.getInt();
        if (runs <= 0 || runs > in.remaining() / (RUN_WORDS * Long.BYTES)) {
            throw new BufferUnderflowException();
        }
        TypeMap unit = TypeMap.basic(1, 1);
        TypeMap[] types = new TypeMap[runs];
        long[] offsets = new long[runs];
        for (int run = 0; run < runs; run++) {
            offsets[run] = in.getLong();
            long blockBytes = in.getLong();
            long stride = in.getLong();
            long blocks = in.getLong();
            if (blockBytes <= 0 || blocks <= 0) {
                throw new IndexOutOfBoundsException("a run of " + blocks + " blocks of " + blockBytes + " bytes");
            }
            types[run] = unit.vector(blocks, blockBytes, stride);
        }
        int[] ones = new int[runs];
        Arrays.fill(ones, 1);
        return TypeMap.struct(ones, offsets, run -> types[run]).resized(0, extent).layout;
    }

    int bytes() {
        return Math.addExact(Long.BYTES + Integer.BYTES, Math.multiplyExact(used, Long.BYTES));
    }

    void write(ByteBuffer out) {
        out.putLong(extent).putInt(used / RUN_WORDS);
        for (int i = 0; i < used; i++) {
            out.putLong(words[i]);
        }
    }

    @Override
    public void visit(long offset, long blockBytes, long stride, long blocks) {
        if (used == words.length) {
            words = Arrays.copyOf(words, Math.multiplyExact(used, 2));
        }
        words[used++] = offset;
        words[used++] = blockBytes;
        words[used++] = stride;
        words[used++] = blocks;
    }
}

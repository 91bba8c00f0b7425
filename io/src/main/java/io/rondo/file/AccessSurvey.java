package io.rondo.file;

import io.rondo.collective.Agreement;
import java.util.Arrays;

/** What all ranks are about to read or write together, from which each decides alike whether they should aggregate. */
final class AccessSurvey {
    // A rank's values in the agreement.
    private static final int BYTES = 0;
    private static final int LOW = 1;
    private static final int HIGH = 2;
    private static final int BLOCKS = 3;
    private static final int UNORDERED = 4;
    private static final int FILE_BYTES = 5;

    /** Within a node all ranks write to one page cache, which joins their blocks for the price of a system call each. */
    private static final long SMALL_WRITE_BYTES_ON_A_NODE = 64 << 10;

    /** Readers, unlike writers, can use that cache at the same time. */
    private static final long SMALL_READ_BYTES_ON_A_NODE = 16 << 10;

    /** Between nodes, blocks below a usual stripe of a parallel file system make its clients fight over locks. */
    private static final long SMALL_BLOCK_BYTES = 1 << 20;

    /** Reading whole windows pays only while so many times the data would fill them. */
    private static final int SPARSEST_READ = 8;

    final long lowestOffset;
    final long endOffset;

    /** The size of the file, with all that any reader has written before. */
    final long fileBytes;

    private final boolean interleaved;
    private final boolean ascending;
    private final double totalBytes;
    private final double blockBytes;

    /** Reads an agreement on {@link #rowOf}. */
    AccessSurvey(Agreement.Table table, int ranks) {
        long[] lows = new long[ranks];
        long[] highs = new long[ranks];
        int active = 0;
        long size = 0;
        long unordered = 0;
        double bytes = 0;
        double blocks = 0;
        for (int rank = 0; rank < ranks; rank++) {
            if (table.get(rank, BYTES) > 0) {
                lows[active] = table.get(rank, LOW);
                highs[active++] = table.get(rank, HIGH);
                size = Math.max(size, table.get(rank, FILE_BYTES));
                unordered += table.get(rank, UNORDERED);
                bytes += (double) table.get(rank, BYTES);
                blocks += (double) table.get(rank, BLOCKS);
            }
        }
        // Ranges lie apart exactly if the nth to end does so before the next one begins.
        Arrays.sort(lows, 0, active);
        Arrays.sort(highs, 0, active);
        boolean overlap = false;
        for (int i = 1; i < active; i++) {
            overlap |= lows[i] < highs[i - 1];
        }
        lowestOffset = lows[0];
        endOffset = highs[Math.max(0, active - 1)];
        totalBytes = bytes;
        fileBytes = size;
        interleaved = overlap && blocks > active;
        ascending = unordered == 0;
        blockBytes = bytes / blocks;
    }

    static long[] rowOf(Share share) {
        View view = share.view();
        long bytes = share.bytes();
        if (bytes == 0) {
            return Agreement.NOTHING;
        }
        view.requireWithinFile((double) share.position() + bytes);
        return new long[] {
            bytes,
            view.lowestOffset(share.position()),
            view.endOffset(share.position() + bytes),
            view.blocksIn(bytes),
            view.ascending ? 0 : 1,
            share.writing() ? 0 : share.file().size()
        };
    }

    /** Whether small blocks of one rank lie between those of another, so that aggregators can make larger requests. */
    boolean callsForAggregation(FileHints hints, boolean oneNode, boolean sharesMemory, boolean writing) {
        boolean readsWholeWindows = sharesMemory && !writing;
        boolean sparse = readsWholeWindows && totalBytes * SPARSEST_READ < (double) (endOffset - lowestOffset);
        long smallOnANode = writing ? SMALL_WRITE_BYTES_ON_A_NODE : SMALL_READ_BYTES_ON_A_NODE;
        boolean small = blockBytes < (double) (oneNode ? smallOnANode : SMALL_BLOCK_BYTES);
        boolean wanted = hints.buffering() == FileHints.AUTOMATIC ? small : hints.buffering() == FileHints.ON;
        return interleaved && ascending && !sparse && wanted;
    }
}

package io.rondo.file;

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

    final long lowestOffset;

    /** The size of the file, with all that any reader has written before. */
    final long fileBytes;

    private final boolean interleaved;
    private final boolean ascending;
    private final double blockBytes;

    /** Reads an agreement on {@link #rowOf}. */
    AccessSurvey(FileGroup.Table table, int ranks) {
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
        fileBytes = size;
        interleaved = overlap && blocks > active;
        ascending = unordered == 0;
        blockBytes = bytes / blocks;
    }

    static long[] rowOf(PosixFile file, View view, long position, long bytes, boolean writing) {
        if (bytes == 0 || view.isEmpty()) {
            return FileGroup.NOTHING;
        }
        view.requireWithinFile((double) position + bytes);
        return new long[] {
            bytes,
            view.lowestOffset(position),
            view.endOffset(position + bytes),
            view.blocksIn(bytes),
            view.ascending ? 0 : 1,
            writing ? 0 : file.size()
        };
    }

    /** Whether small blocks of one rank lie between those of another, so that an exchange makes larger requests. */
    boolean callsForAggregation(FileHints hints) {
        return interleaved && ascending && blockBytes < (double) hints.smallBlockBytes();
    }
}

package io.rondo.file;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.util.Arrays;

/**
 * Where consecutive bytes of one rank's view lie in a <em>window</em>, a part of the file that is held in memory. It is a
 * list of runs of equally spaced blocks, so a regular view takes a few ints however small its blocks are, and another
 * rank can be told cheaply.
 */
final class Pieces {
    static final Pieces NONE = new Pieces(new int[0]);

    // The ints of a run.
    private static final int OFFSET = 0;
    private static final int STRIDE = 1;
    private static final int PACKED_OFFSET = 2;
    private static final int PACKED_STRIDE = 3;
    private static final int BLOCK_BYTES = 4;
    private static final int BLOCKS = 5;
    private static final int RUN = 6;

    int[] runs;
    int bytes;
    int blocks;

    /** The part of the window from the first byte to the last. */
    int low = Integer.MAX_VALUE;

    int high;

    private int used;

    /** Takes the {@link #runs} of another rank's pieces. */
    Pieces(int[] runs) {
        this.runs = runs;
        while (used < runs.length) {
            countRun();
        }
    }

    /** Some bytes of an ascending view, all in the window that begins at a given offset of the file. */
    Pieces(View view, long position, long length, long windowOffset) {
        runs = new int[RUN];
        view.pack(position, length, windowOffset, (file, at, stride, packed, packedAt, packedStride, size, count) -> {
            if (used == runs.length) {
                runs = Arrays.copyOf(runs, 2 * used);
            }
            runs[used + OFFSET] = (int) at;
            runs[used + STRIDE] = count > 1 ? (int) stride : 0;
            runs[used + PACKED_OFFSET] = (int) packedAt;
            runs[used + PACKED_STRIDE] = count > 1 ? (int) packedStride : 0;
            runs[used + BLOCK_BYTES] = (int) size;
            runs[used + BLOCKS] = (int) count;
            countRun();
        });
        runs = Arrays.copyOf(runs, used);
    }

    void gather(Memory window, Memory packed) {
        for (int run = 0; run < used; run += RUN) {
            copy(run, window, OFFSET, packed, PACKED_OFFSET);
        }
    }

    void scatter(Memory packed, FileWindow window) {
        for (int run = 0; run < used; run += RUN) {
            copy(run, packed, PACKED_OFFSET, window.bytes, OFFSET);
            window.mark(runs[run + OFFSET], runs[run + STRIDE], runs[run + BLOCK_BYTES], runs[run + BLOCKS]);
        }
    }

    /** Each side is named by the index of its offset, which its stride follows. */
    private void copy(int run, Memory from, int fromSide, Memory to, int toSide) {
        HostCopy.copyStrided(
                from,
                runs[run + fromSide],
                runs[run + fromSide + 1],
                to,
                runs[run + toSide],
                runs[run + toSide + 1],
                runs[run + BLOCK_BYTES],
                runs[run + BLOCKS]);
    }

    private void countRun() {
        int size = runs[used + BLOCK_BYTES];
        int count = runs[used + BLOCKS];
        bytes += size * count;
        blocks += count;
        low = Math.min(low, runs[used + OFFSET]);
        high = Math.max(high, runs[used + OFFSET] + (count - 1) * runs[used + STRIDE] + size);
        used += RUN;
    }
}

package io.rondo.transport.shm;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.lang.invoke.VarHandle;

/**
 * Chooses how to write long frames for one peer: through our cache, or past it, straight to memory.
 *
 * <p>Between cores that share a cache the first is twice as fast, and between those that do not, the second. A virtual
 * machine hides which we have and may change it at any time, so now and then we time a few frames of each.
 */
final class WriteStyle {
    /** Shorter copies are over before memory could answer. */
    static final int SMALLEST_BYTES = 4 << 10;

    private static final int FRAMES_PER_ROUND = 512;
    private static final int TIMED_FRAMES = 8;

    /** What the writer must gain, since the reader then has to fetch from memory. */
    private static final double MARGIN = 1.15;

    private int frames;
    private double cachedCost;
    private double streamedCost;
    private boolean streaming;

    /** Whether the next frame would go through our cache untimed. If so, the caller writes it without our help. */
    boolean skipsFrame() {
        boolean plain = !streaming && (frames & (FRAMES_PER_ROUND - 1)) >= TIMED_FRAMES;
        frames += plain ? 1 : 0;
        return plain;
    }

    void copy(Memory from, long fromOffset, Memory frame, long frameOffset, int bytes) {
        int turn = frames++ & (FRAMES_PER_ROUND - 1);
        if (turn >= TIMED_FRAMES) {
            copy(streaming, from, fromOffset, frame, frameOffset, bytes);
            return;
        }
        boolean streamed = turn % 2 == 1;
        long start = System.nanoTime();
        copy(streamed, from, fromOffset, frame, frameOffset, bytes);
        VarHandle.fullFence(); // Stores into the cache are not done until the reader has given up the lines.
        double cost = (double) (System.nanoTime() - start) / bytes;
        // The best of each counts, since interruptions only ever add time.
        if (streamed) {
            streamedCost = turn < 2 ? cost : Math.min(streamedCost, cost);
        } else {
            cachedCost = turn < 2 ? cost : Math.min(cachedCost, cost);
        }
        if (turn == TIMED_FRAMES - 1) {
            streaming = MARGIN * streamedCost < cachedCost;
        }
    }

    private static void copy(boolean streamed, Memory from, long fromOffset, Memory to, long toOffset, int bytes) {
        if (streamed) {
            HostCopy.stream(from, fromOffset, to, toOffset, bytes);
        } else {
            HostCopy.copy(from, fromOffset, to, toOffset, bytes);
        }
    }
}

package io.rondo.tune;

import java.util.List;
import java.util.stream.LongStream;

/** How long the tuner measures. */
enum TuningEffort {
    QUICK(15, 1, 3, 25, 4 << 20, 8, 45),
    FULL(21, 3, 10, 250, 16 << 20, 2, 3600);

    /** How often each candidate is timed at each size, if there is time. */
    final int rounds;

    final long sampleNanos;

    /** The longest that a sweep waits for the JIT compiler to settle. */
    final long warmUpNanos;

    /** Larger sizes are left out once one iteration takes this long. */
    final double slowestMicros;

    final long largestBytes;

    /** The measuring ends after this time, finished or not. */
    final long limitNanos;

    private final int collectiveStep;

    TuningEffort(
            int rounds,
            int sampleMillis,
            int warmUpSeconds,
            int slowestMillis,
            long largestBytes,
            int collectiveStep,
            int limitSeconds) {
        this.rounds = rounds;
        this.warmUpNanos = warmUpSeconds * 1_000_000_000L;
        this.sampleNanos = sampleMillis * 1_000_000L;
        this.slowestMicros = slowestMillis * 1e3;
        this.largestBytes = largestBytes;
        this.collectiveStep = collectiveStep;
        this.limitNanos = limitSeconds * 1_000_000_000L;
    }

    List<Long> messageSizes() {
        return LongStream.iterate(8, size -> size <= largestBytes, size -> size < 512 ? 8 * size : 2 * size)
                .boxed()
                .toList();
    }

    /** With many ranks the sizes end early, since some buffers hold a block for each. */
    List<Long> collectiveSizes(int ranks) {
        long largest = Math.max(32, Math.min(largestBytes, 8 * largestBytes / ranks));
        return LongStream.iterate(32, size -> size <= largest, size -> size * collectiveStep)
                .boxed()
                .toList();
    }
}

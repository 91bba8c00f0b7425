package io.rondo.bench;

/** Benchmarks that share their options, their defaults and the meaning of their result. */
enum Family {
    LATENCY(0, 4 << 20, 10_000, 1000),
    BANDWIDTH(1, 4 << 20, 100, 20),
    COLLECTIVE(1, 1 << 20, 1000, 100),
    /** A nonblocking collective, alone and then behind a computation. */
    OVERLAP(1, 1 << 20, 1000, 100);

    final long smallest;
    final long largest;
    private final int smallIterations;
    private final int largeIterations;

    Family(long smallest, long largest, int smallIterations, int largeIterations) {
        this.smallest = smallest;
        this.largest = largest;
        this.smallIterations = smallIterations;
        this.largeIterations = largeIterations;
    }

    boolean isPairwise() {
        return this == LATENCY || this == BANDWIDTH;
    }

    int iterations(boolean large) {
        return large ? largeIterations : smallIterations;
    }

    int skipped(boolean large) {
        return iterations(large) / (this == LATENCY ? 100 : 10);
    }
}

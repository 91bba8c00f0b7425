package io.rondo.tune;

import io.rondo.bench.BenchmarkKind;
import io.rondo.bench.BenchmarkOptions;
import io.rondo.bench.buffer.BufferKind;
import java.util.List;

/** A kind of traffic on which settings are judged. */
record Workload(BenchmarkKind benchmark, BufferKind from, BufferKind to) {
    private static final int WINDOW = 64;
    private static final int WINDOW_BYTES = 16 << 20;

    /** For sizes of the same window. */
    BenchmarkOptions options(List<Long> sizes) {
        return new BenchmarkOptions(benchmark, sizes).memory(from, to).window(window(sizes.get(0)), false);
    }

    /** The operations that one iteration times. A stream has OSU's window, as far as that takes little time. */
    int window(long bytes) {
        return benchmark == BenchmarkKind.BW ? (int) Math.max(2, Math.min(WINDOW, WINDOW_BYTES / bytes)) : 1;
    }

    @Override
    public String toString() {
        String memory = from == to ? from.toString() : from + "-" + to;
        return switch (benchmark) {
            case LATENCY -> "ping-pong " + memory;
            case BW -> "stream " + memory;
            default -> memory;
        };
    }
}

package io.rondo.tune;

import io.rondo.bench.Benchmark;
import io.rondo.bench.Plan;
import io.rondo.bench.buffer.Placement;
import io.rondo.selection.MemoryPair;
import java.util.List;

/** A kind of traffic on which settings are judged. */
record Workload(Benchmark benchmark, Placement from, Placement to) {
    private static final int WINDOW = 16;

    /** Ping-pong and streaming. */
    static List<Workload> messages(MemoryPair pair) {
        Placement from = pair == MemoryPair.AH ? Placement.ARRAY : placement(pair.fromDevice());
        Placement to = pair == MemoryPair.AH ? Placement.ARRAY : placement(pair.toDevice());
        return List.of(new Workload(Benchmark.LATENCY, from, to), new Workload(Benchmark.BW, from, to));
    }

    Plan plan(List<Long> sizes) {
        return new Plan(benchmark, sizes).memory(from, to).window(WINDOW, false);
    }

    /** The operations that one iteration times. */
    int operations() {
        return benchmark == Benchmark.BW ? WINDOW : 1;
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

    private static Placement placement(boolean onDevice) {
        return onDevice ? Placement.DEVICE : Placement.DIRECT;
    }
}

package io.rondo.tune;

import io.rondo.bench.Benchmark;
import io.rondo.bench.Plan;
import io.rondo.bench.buffer.Placement;
import io.rondo.selection.MemoryPair;
import java.util.ArrayList;
import java.util.List;

/** A kind of traffic on which settings are judged. */
record Workload(Benchmark benchmark, Placement from, Placement to) {
    private static final int WINDOW = 16;

    /** Ping-pong and streaming. Between hosts on arrays as well, which most schemes cannot serve. */
    static List<Workload> messages(MemoryPair pair) {
        List<Workload> all = new ArrayList<>();
        for (Benchmark benchmark : List.of(Benchmark.LATENCY, Benchmark.BW)) {
            all.add(new Workload(benchmark, placement(pair.fromDevice()), placement(pair.toDevice())));
            if (pair == MemoryPair.HH) {
                all.add(new Workload(benchmark, Placement.ARRAY, Placement.ARRAY));
            }
        }
        return all;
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

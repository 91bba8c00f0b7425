package io.rondo.tune;

import io.rondo.bench.Benchmark;
import io.rondo.bench.buffer.Placement;
import io.rondo.selection.MemoryPair;
import java.util.List;
import java.util.Locale;

/** How the user's program sends its messages: the values of {@code --workload}. */
enum MessagePattern {
    PING_PONG,
    STREAM,
    BOTH;

    List<Workload> workloads(MemoryPair pair) {
        Placement host = pair == MemoryPair.AH ? Placement.ARRAY : Placement.DIRECT;
        Placement from = pair.fromDevice() ? Placement.DEVICE : host;
        Placement to = pair.toDevice() ? Placement.DEVICE : host;
        Workload pingPong = new Workload(Benchmark.LATENCY, from, to);
        Workload stream = new Workload(Benchmark.BW, from, to);
        return switch (this) {
            case PING_PONG -> List.of(pingPong);
            case STREAM -> List.of(stream);
            case BOTH -> List.of(pingPong, stream);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

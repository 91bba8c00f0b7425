package io.rondo.tune;

import io.rondo.bench.BenchmarkKind;
import io.rondo.bench.buffer.BufferKind;
import io.rondo.selection.MemoryPair;
import java.util.List;
import java.util.Locale;

/** How the user's program sends its messages: the values of {@code --workload}. */
enum MessagePattern {
    PING_PONG,
    STREAM,
    BOTH;

    List<Workload> workloads(MemoryPair pair) {
        BufferKind host = pair == MemoryPair.AH ? BufferKind.ARRAY : BufferKind.DIRECT;
        BufferKind from = pair.fromDevice() ? BufferKind.DEVICE : host;
        BufferKind to = pair.toDevice() ? BufferKind.DEVICE : host;
        Workload pingPong = new Workload(BenchmarkKind.LATENCY, from, to);
        Workload stream = new Workload(BenchmarkKind.BW, from, to);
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

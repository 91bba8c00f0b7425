package io.rondo.bench;

import io.rondo.bench.buffer.BufferKind;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The options that Rondo adds to those of the benchmarks it is modelled on. */
final class CommonOptions {
    private CommonOptions() {}

    /** {@code tailLatency} is the spelling of that option: its letter in OSU means something else in nccl-tests. */
    static Usage declare(Usage usage, String tailLatency) {
        return usage.option("--memory KIND", "array, direct (the default on the host), mpi, pinned or device")
                .option("--jit-warmup SECONDS", "warm the JIT compiler for at most this long (10; 0 for not at all)")
                .option(tailLatency, "add the 50th, 90th and 99th percentile of an iteration's time")
                .option("--protocol", "add the protocol or algorithm that each size used")
                .option("--csv", "print comma-separated values")
                .option("--json FILE", "also save the results and the environment, for rondo report and compare");
    }

    static BufferKind memory(ParsedOptions arguments, BufferKind otherwise) {
        return arguments.choice("memory", List.of(BufferKind.values()), otherwise);
    }

    static Duration jitWarmUp(ParsedOptions arguments) {
        return Duration.ofMillis(
                Math.round(1000 * arguments.decimal("jit-warmup", BenchmarkOptions.JIT_WARM_UP_SECONDS)));
    }

    static List<Column> extraColumns(ParsedOptions arguments) {
        List<Column> columns = new ArrayList<>();
        if (arguments.has("tail-lat")) {
            columns.add(
                    new Column("P50 Tail Lat(us)", 20, result -> result.time().p50()));
            columns.add(
                    new Column("P90 Tail Lat(us)", 20, result -> result.time().p90()));
            columns.add(
                    new Column("P99 Tail Lat(us)", 20, result -> result.time().p99()));
        }
        if (arguments.has("protocol")) {
            columns.add(new Column("Protocol", 32, Measurement::path));
        }
        return columns;
    }
}

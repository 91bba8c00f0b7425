package io.rondo.versus;

import java.util.List;

/**
 * What is measured on both sides.
 *
 * @param benchmark its name on the command line, without {@code osu_}
 * @param memory a value of the benchmarks' {@code --memory}, or one paired with the device, as in {@code array-device}
 */
record BenchmarkCase(String benchmark, int ranks, String memory) {
    static final List<String> PAIRWISE = List.of("latency", "fresh", "bw", "bibw", "vector");
    static final List<String> ONE_SIDED =
            List.of("put_latency", "get_latency", "acc_latency", "put_bw", "get_bw", "put_bibw");
    static final List<String> COLLECTIVES =
            List.of("barrier", "bcast", "allreduce", "alltoall", "iallreduce", "ialltoall");

    /** These start a new job for each run, and have no message sizes. */
    static final List<String> WHOLE_JOBS = List.of("cold", "startup", "footprint");

    /** The first argument of the programs that run it. */
    String loop() {
        return isStrided() || benchmark.equals("fresh") ? benchmark : "osu_" + benchmark;
    }

    boolean isStrided() {
        return benchmark.equals("vector");
    }

    boolean isBandwidth() {
        return benchmark.endsWith("bw");
    }

    boolean isOneSided() {
        return ONE_SIDED.contains(benchmark);
    }

    boolean isNonblockingCollective() {
        return benchmark.startsWith("iall");
    }

    boolean isMixed() {
        return memory.contains("-");
    }

    boolean usesCuda() {
        return memory.contains("device") || memory.contains("pinned");
    }

    int elementBytes() {
        return isStrided() ? Double.BYTES : benchmark.endsWith("allreduce") ? Float.BYTES : 1;
    }

    /** What the peers run. C has one kind of ordinary host memory, so one job of it stands against all of Java's. */
    BenchmarkCase forPeers() {
        return isStrided() ? this : new BenchmarkCase(benchmark, ranks, memory.replaceAll("array|mpi", "direct"));
    }

    @Override
    public String toString() {
        return "%s on %d ranks, %s".formatted(benchmark, ranks, memory);
    }
}

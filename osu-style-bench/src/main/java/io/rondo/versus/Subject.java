package io.rondo.versus;

import java.util.ArrayList;
import java.util.List;

/**
 * What is measured on both sides.
 *
 * @param memory a value of the benchmarks' {@code --memory}, or one paired with the device, as in {@code array-device}
 */
record Subject(String benchmark, int ranks, String memory) {
    boolean isPairwise() {
        return List.of("osu_latency", "osu_bw", "osu_bibw", "vector").contains(benchmark);
    }

    boolean isStrided() {
        return benchmark.equals("vector");
    }

    boolean isRate() {
        return benchmark.endsWith("bw");
    }

    boolean isMixed() {
        return memory.contains("-");
    }

    boolean usesCuda() {
        return memory.contains("device") || memory.contains("pinned");
    }

    /** C has one kind of ordinary host memory, so one run of it stands against all of Java's. */
    Subject inC() {
        return new Subject(benchmark, ranks, memory.replaceAll("array|mpi", "direct"));
    }

    @Override
    public String toString() {
        return "%s on %d ranks, %s".formatted(benchmark, ranks, memory);
    }

    List<String> memoryArguments() {
        List<String> words = new ArrayList<>(List.of("--memory", memory.replaceAll("device-|-device", "")));
        if (isMixed()) {
            words.addAll(memory.startsWith("device") ? List.of("D", "H") : List.of("H", "D"));
        }
        return words;
    }
}

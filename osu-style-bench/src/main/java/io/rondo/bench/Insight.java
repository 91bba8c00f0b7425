package io.rondo.bench;

import io.rondo.diagnostics.Release;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import mpi.MPI;

/** What the benchmarks report about the library and the machine. */
final class Insight {
    private Insight() {}

    static Map<String, String> environment(Harness harness, Plan plan) {
        Map<String, String> facts = new TreeMap<>();
        facts.put("rondo", Release.VERSION);
        facts.put("java", Runtime.version().toString());
        facts.put("memory", plan.memoryName());
        facts.put("ranks", Integer.toString(harness.team().size()));
        return facts;
    }

    /** For each rank, its process, host and GPU. Collective. */
    static List<String> places(Harness harness) {
        String gpu = harness.allocator().gpuDescription();
        String process = "Pid " + ProcessHandle.current().pid() + " on " + MPI.getProcessorName();
        return harness.team().share(gpu == null ? process : process + " " + gpu);
    }
}

package io.rondo.bench;

import io.rondo.config.Settings;
import io.rondo.diagnostics.RondoVersion;
import io.rondo.runtime.AllSettings;
import io.rondo.runtime.Rank;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ucx.UcxTransport;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import mpi.MPI;

/** What a saved run records about the library and the machine. */
final class RunEnvironment {
    private RunEnvironment() {}

    /** Rank 0's versions and settings, and every rank's binding and device. Collective. */
    static Map<String, String> of(Harness harness, BenchmarkOptions options) {
        Map<String, String> facts = new TreeMap<>(options.description());
        facts.put("rondo", RondoVersion.VERSION);
        facts.put("java", System.getProperty("java.vm.name") + " " + Runtime.version());
        facts.put("java options", javaOptions());
        facts.put("linux", System.getProperty("os.version"));
        facts.put("processor", kernelFact("/proc/cpuinfo", "model name"));
        facts.put("ranks", Integer.toString(harness.control().size()));
        facts.put("nodes", RankAccess.inside(rank -> Integer.toString(rank.processes().nodeCount)));
        facts.put(
                "binding",
                String.join(" | ", harness.control().allGather(kernelFact("/proc/self/status", "Cpus_allowed_list"))));
        List<String> gpus =
                harness.control().allGather(Objects.toString(harness.allocator().gpuDescription(), "none"));
        facts.put("gpus", gpus.stream().distinct().collect(Collectors.joining(" | ")));
        if (ProtocolCounters.flows().stream().anyMatch(flow -> flow.transport() == TransportKind.UCX)) {
            facts.put(
                    "ucx",
                    UcxTransport.describe(RankAccess.inside(Rank::settings))
                            .get(0)
                            .replace("version: ", ""));
        }
        Settings settings = RankAccess.inside(Rank::settings);
        AllSettings.all().stream()
                .filter(setting -> !settings.given(setting).text().equals("auto"))
                .forEach(setting ->
                        facts.put(setting.variable(), settings.given(setting).text()));
        System.getenv().forEach((name, value) -> {
            if (name.startsWith("UCX_") || name.equals("CUDA_VISIBLE_DEVICES") || name.startsWith("CUDA_MPS_")) {
                facts.put(name, value);
            }
        });
        return facts;
    }

    /** For each rank, its process, host and GPU. Collective. */
    static List<String> places(Harness harness) {
        String gpu = harness.allocator().gpuDescription();
        String process = "Pid " + ProcessHandle.current().pid() + " on " + MPI.getProcessorName();
        return harness.control().allGather(gpu == null ? process : process + " " + gpu);
    }

    /** Without the system properties, which is where people keep passwords. */
    private static String javaOptions() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.startsWith("-X"))
                .collect(Collectors.joining(" "));
    }

    private static String kernelFact(String file, String name) {
        try (Stream<String> lines = Files.lines(Path.of(file))) {
            return lines.filter(line -> line.startsWith(name))
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .findFirst()
                    .orElse("unknown");
        } catch (IOException e) {
            return "unknown";
        }
    }
}

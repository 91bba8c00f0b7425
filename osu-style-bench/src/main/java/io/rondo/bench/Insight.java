package io.rondo.bench;

import io.rondo.config.Settings;
import io.rondo.diagnostics.Release;
import io.rondo.protocol.Traffic;
import io.rondo.runtime.AllSettings;
import io.rondo.runtime.Rank;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ucx.UcxTransport;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import mpi.MPI;

/**
 * What the benchmarks report about the library and the machine. This class alone looks below package {@code mpi}.
 * An instance is a reading of the counters behind {@code RONDO_STATS}.
 */
public final class Insight {
    private final Map<String, Long> calls = new TreeMap<>();
    private final Map<String, Long> bytes = new TreeMap<>();
    private final Map<String, Long> messages = new TreeMap<>();

    Insight() {
        inside(rank -> rank.collectives().usage())
                .forEach(usage -> calls.put(usage.name().replace(' ', '/'), usage.calls()));
        for (Traffic.Flow flow : flows()) {
            if (flow.sent()) {
                String path = flow.transport() + "/" + flow.protocol();
                bytes.merge(path, flow.bytes(), Long::sum);
                messages.merge(path, flow.messages(), Long::sum);
            }
        }
    }

    /** The algorithms that have run since this reading, or if there are none, the protocol that has sent the most. */
    String pathSince(Benchmark benchmark) {
        Insight now = new Insight();
        String algorithms = now.calls.keySet().stream()
                .filter(name -> growth(calls, now.calls, name) > 0)
                .filter(name -> benchmark == Benchmark.BARRIER || !name.startsWith("barrier/"))
                .collect(Collectors.joining("+"));
        return !algorithms.isEmpty()
                ? algorithms
                : now.messages.keySet().stream()
                        .filter(path -> growth(messages, now.messages, path) > 0)
                        .max(Comparator.comparingLong(path -> growth(bytes, now.bytes, path)))
                        .orElse("none");
    }

    /** Rank 0's versions and settings, and every rank's binding and device. Collective. */
    static Map<String, String> environment(Harness harness, Plan plan) {
        Map<String, String> facts = new TreeMap<>(plan.description());
        facts.put("rondo", Release.VERSION);
        facts.put("java", System.getProperty("java.vm.name") + " " + Runtime.version());
        facts.put("java options", javaOptions());
        facts.put("linux", System.getProperty("os.version"));
        facts.put("processor", kernelFact("/proc/cpuinfo", "model name"));
        facts.put("ranks", Integer.toString(harness.team().size()));
        facts.put("nodes", inside(rank -> Integer.toString(rank.roster().nodeCount())));
        facts.put(
                "binding",
                String.join(" | ", harness.team().share(kernelFact("/proc/self/status", "Cpus_allowed_list"))));
        List<String> gpus =
                harness.team().share(Objects.toString(harness.allocator().gpuDescription(), "none"));
        facts.put("gpus", gpus.stream().distinct().collect(Collectors.joining(" | ")));
        if (flows().stream().anyMatch(flow -> flow.transport() == TransportKind.UCX)) {
            facts.put(
                    "ucx", UcxTransport.describe(inside(Rank::settings)).get(0).replace("version: ", ""));
        }
        Settings settings = inside(Rank::settings);
        AllSettings.ALL.stream()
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
        return harness.team().share(gpu == null ? process : process + " " + gpu);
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

    private static long growth(Map<String, Long> before, Map<String, Long> after, String name) {
        return after.getOrDefault(name, 0L) - before.getOrDefault(name, 0L);
    }

    private static List<Traffic.Flow> flows() {
        return inside(rank -> rank.messenger().traffic().flows());
    }

    /** Hands this process's rank to a reader, under the lock that guards it. */
    public static <T> T inside(Function<Rank, T> reader) {
        Rank rank = (Rank) Objects.requireNonNull(MPI.COMM_WORLD.getAttr(Rank.ATTRIBUTE_KEY));
        rank.progress().enter();
        try {
            return reader.apply(rank);
        } finally {
            rank.progress().exit();
        }
    }
}

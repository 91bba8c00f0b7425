package io.rondo.versus;

import io.rondo.bench.BenchmarkServer;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command lines of the jobs that are compared. */
final class JobCommands {
    /** The name of the peer that shows the hardware's limit: one process that copies or adds the same bytes. */
    static final String BARE = "bare";

    private static final List<String> SHARED_MEMORY = words("--mca pml ob1 --mca btl ^tcp,openib,uct,ofi");

    /** Unless told otherwise, Open MPI takes UCX only where it finds a fabric. */
    private static final List<String> UCX = words("--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any");

    private final Path home;
    private final VersusOptions options;
    private final List<OpenMpi> installations = new ArrayList<>();
    private final Path hopFile = temporaryFile("hop");

    /** For the distribution in {@code home}. */
    JobCommands(Path home, VersusOptions options) {
        this.home = home;
        this.options = options;
        ParsedOptions arguments = options.arguments;
        installations.add(new OpenMpi(
                arguments.text("mpirun").orElse("mpirun"),
                arguments.text("mpicc").orElse("mpicc"),
                arguments.text("baseline"),
                options.limitSeconds));
        for (String directory : arguments.all("open-mpi")) {
            installations.add(new OpenMpi(
                    directory + "/bin/mpirun", directory + "/bin/mpicc", Optional.empty(), options.limitSeconds));
        }
    }

    /** Under {@code --ucx} only the last, since each may bring a UCX of its own. */
    List<OpenMpi> peerInstallations() {
        return options.ucxTls.isPresent() ? List.of(installations.get(installations.size() - 1)) : installations;
    }

    /** Rondo's {@link BenchmarkServer}, started just as the distribution's benchmarks are. */
    List<String> rondoServer(BenchmarkCase test, String loop) {
        String script = "rondo_home=$0; . \"$0/libexec/java.sh\"; exec_java \"$@\"";
        String warmUp = options.arguments.text("jit-warmup").orElse("4");
        return join(
                mpirun(installations.get(0), test.ranks(), rondoSettings()),
                List.of("sh", "-c", script, home.toString(), BenchmarkServer.class.getName(), loop),
                List.of("--jit-warmup", warmUp),
                serverOptions(test));
    }

    /** The servers that Rondo's is compared with, by name. */
    Map<String, List<String>> peerServers(BenchmarkCase test) {
        if (test.isStrided()) {
            return options.peers.contains("hand") ? Map.of("hand", rondoServer(test, "hand")) : Map.of();
        }
        Map<String, List<String>> servers = baselines(test, join(List.of(test.loop()), serverOptions(test)));
        boolean hasLimit = List.of("bw pinned-device", "bw device-pinned", "allreduce device")
                .contains(test.benchmark() + " " + test.memory());
        if (hasLimit && options.peers.contains(BARE)) {
            List<String> arguments = join(List.of(test.isBandwidth() ? "bare_copy" : "bare_sum"), serverOptions(test));
            servers.put(BARE, baseline(installations.get(0), test, SHARED_MEMORY, arguments));
        }
        return servers;
    }

    /** The C program with those arguments, on each path of each Open MPI, by name. */
    Map<String, List<String>> baselines(BenchmarkCase test, List<String> arguments) {
        String tls = options.ucxTls.orElse(test.usesCuda() ? "self,sm,cuda_copy,cuda_ipc" : "self,sm");
        // Left to itself, Open MPI may take another library for windows than it was told to for messages.
        List<String> smWindows = test.isOneSided() ? words("--mca osc ^ucx") : List.of();
        List<String> ucxWindows = test.isOneSided() ? words("--mca osc ucx") : List.of();
        Map<String, List<String>> jobs = new LinkedHashMap<>();
        for (OpenMpi mpi : peerInstallations()) {
            String prefix = installations.size() == 1 ? "" : mpi.version() + " ";
            if (options.peers.contains("sm")) {
                jobs.put(prefix + "sm", baseline(mpi, test, join(SHARED_MEMORY, smWindows), arguments));
            }
            if (options.peers.contains("ucx")) {
                jobs.put(
                        prefix + "ucx",
                        baseline(mpi, test, join(UCX, ucxWindows, List.of("-x", "UCX_TLS=" + tls)), arguments));
            }
        }
        return jobs;
    }

    /** A program as a user would start it under mpirun, with no options for the JVM. */
    List<String> underMpirun(int ranks, Class<?> main) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return join(
                mpirun(installations.get(0), ranks, rondoSettings()),
                List.of(java, "-cp", home.resolve("lib/rondo-mpi.jar") + ":" + benchmarksJar(), main.getName()));
    }

    List<String> underRondoRun(int ranks, Class<?> main) {
        return join(
                List.of(home.resolve("bin/rondo").toString(), "run", "-np", Integer.toString(ranks)),
                rondoSettings(),
                List.of("-cp", benchmarksJar(), main.getName()));
    }

    /** One int of zeros, removed when this process ends. */
    static Path temporaryFile(String name) {
        try {
            Path file = Files.createTempFile("rondo-versus-", "-" + name);
            file.toFile().deleteOnExit();
            return Files.write(file, new byte[Integer.BYTES]);
        } catch (IOException e) {
            throw new CommandException("cannot create a temporary file: " + e.getMessage());
        }
    }

    @SafeVarargs
    static List<String> join(List<String>... parts) {
        List<String> words = new ArrayList<>();
        for (List<String> part : parts) {
            words.addAll(part);
        }
        return words;
    }

    /** Rondo's server and the baseline take the same. */
    private List<String> serverOptions(BenchmarkCase test) {
        String sizes = options.sizesOf(test).stream().map(String::valueOf).collect(Collectors.joining(","));
        // A transfer on the GPU does not depend on the cores' caches, so it is not sorted into near and far.
        String hop = test.usesCuda() ? "/dev/null" : hopFile.toString();
        List<String> words = new ArrayList<>(List.of("--serve", hop, "--sizes", sizes));
        List<String> passed = join(
                test.isBandwidth() ? List.of("window-size") : List.of(),
                test.isOneSided()
                        ? List.of("win-option", "sync-option")
                        : test.isBandwidth() ? List.of("buffer-num") : List.of());
        for (String option : passed) {
            options.arguments.text(option).ifPresent(value -> words.addAll(List.of("--" + option, value)));
        }
        words.addAll(List.of("--memory", test.memory().replaceAll("device-|-device", "")));
        if (test.isMixed()) {
            words.addAll(words(test.memory().startsWith("device") ? "D H" : "H D"));
        }
        return words;
    }

    private List<String> baseline(OpenMpi mpi, BenchmarkCase test, List<String> path, List<String> arguments) {
        Path program = mpi.baseline(home.resolve("share/baseline/baseline.c"));
        return join(mpirun(mpi, test.ranks(), path), List.of(program.toString()), arguments);
    }

    private List<String> mpirun(OpenMpi mpi, int ranks, List<String> settings) {
        return join(List.of(mpi.mpirun, "-np", Integer.toString(ranks)), settings, options.mpirunOptions);
    }

    private List<String> rondoSettings() {
        if (options.ucxTls.isEmpty()) {
            return List.of();
        }
        Stream<String> library = peerInstallations().get(0).ownUcx.stream().map(path -> "RONDO_UCX_LIBRARY=" + path);
        return Stream.concat(Stream.of("RONDO_TRANSPORTS=ucx", "UCX_TLS=" + options.ucxTls.get()), library)
                .flatMap(setting -> Stream.of("-x", setting))
                .toList();
    }

    private String benchmarksJar() {
        return home.resolve("lib/osu-style-bench.jar").toString();
    }

    private static List<String> words(String line) {
        return List.of(line.split(" ", -1));
    }
}

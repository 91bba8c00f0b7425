package io.rondo.jobs;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.Assertions;
import org.jspecify.annotations.Nullable;

/**
 * Describes and starts a job of real processes.
 *
 * <pre>{@code
 * Job.of(Ring.class).ranks(4).under(Launcher.HYDRA).env("RONDO_TRANSPORTS", "ucx").run().assertSuccess();
 * Job.command("osu_bw", "-m", "1:8").ranks(2).under(Launcher.OPEN_MPI).run().assertSuccess().stdoutLines();
 * Job.command("rondo", "nonsense").run().assertFailure("nonsense");
 * }</pre>
 *
 * A main class sees rondo-mpi.jar, the test classes and AssertJ. The job inherits no RONDO_ or UCX_ variable.
 */
public final class Job {
    private final @Nullable Class<?> mainClass;
    private final String program;
    private final List<String> arguments = new ArrayList<>();
    private final List<String> jvmOptions = new ArrayList<>();
    private final List<String> launcherOptions = new ArrayList<>();
    private final List<String> wrapper = new ArrayList<>();
    private final Set<String> classPath = new LinkedHashSet<>();
    private final Map<String, String> environment = new LinkedHashMap<>();
    private Distribution distribution = Distribution.built();
    private Launcher launcher;
    private int ranks = 1;
    private Path jdk = Programs.runningJdk();
    private @Nullable Path directory;
    private String stdin = "";
    private Duration deadline = Duration.ofSeconds(90);

    private Job(@Nullable Class<?> mainClass, String program, Launcher launcher) {
        this.mainClass = mainClass;
        this.program = program;
        this.launcher = launcher;
    }

    /** A main class among the tests; by default one rank under the built-in launcher. */
    public static Job of(Class<?> mainClass, String... arguments) {
        return new Job(mainClass, mainClass.getName(), Launcher.BUILT_IN)
                .jarsOf(mainClass, Assertions.class)
                .arguments(arguments);
    }

    /** A command in the distribution's bin/, or any program given by its absolute path; by default no launcher. */
    public static Job command(String name, String... arguments) {
        return new Job(null, name, Launcher.NONE).arguments(arguments);
    }

    public Job arguments(String... more) {
        arguments.addAll(List.of(more));
        return this;
    }

    public Job ranks(int count) {
        ranks = count;
        return this;
    }

    /** The test is skipped if this launcher is not installed. */
    public Job under(Launcher chosen, String... options) {
        launcher = chosen;
        launcherOptions.addAll(List.of(options));
        return this;
    }

    /** Sets a variable for the launcher, which hands it on to the ranks of its own host. */
    public Job env(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** A command receives these through RONDO_JAVA_OPTIONS. */
    public Job jvmOptions(String... options) {
        jvmOptions.addAll(List.of(options));
        return this;
    }

    /** Adds to a main class's class path the jars or directories that these classes were loaded from. */
    public Job jarsOf(Class<?>... classes) {
        for (Class<?> type : classes) {
            classPath.add(locationOf(type).toString());
        }
        return this;
    }

    /** Adds the rest of the distribution's lib/, JCuda among it, to a main class's class path. */
    public Job withBundledJars() {
        classPath.add(distribution.library().resolveSibling("*").toString());
        return this;
    }

    /** The test is skipped if no JDK of this feature release is installed. */
    public Job jdk(int release) {
        jdk = Programs.requireJdk(release);
        return this;
    }

    /** Puts a command such as {@code taskset -c 0} in front of the launcher. */
    public Job wrappedIn(String... command) {
        wrapper.addAll(List.of(command));
        return this;
    }

    public Job from(Distribution other) {
        distribution = other;
        return this;
    }

    public Job inDirectory(Path workingDirectory) {
        directory = workingDirectory;
        return this;
    }

    public Job stdin(String text) {
        stdin = text;
        return this;
    }

    public Job deadline(Duration limit) {
        deadline = limit;
        return this;
    }

    /** Runs the job to its end. Past the deadline it kills the job and fails the test with the output so far. */
    public JobResult run() {
        try (RunningJob job = start()) {
            return job.await();
        }
    }

    /** Starts the job, for a test that watches or signals it. Close the result. */
    public RunningJob start() {
        if (launcher == Launcher.NONE && ranks != 1) {
            throw new IllegalStateException(ranks + " ranks need a launcher: call under(...)");
        }
        ProcessBuilder builder = new ProcessBuilder(commandLine());
        if (directory != null) {
            builder.directory(directory.toFile());
        }
        prepare(builder.environment());
        return RunningJob.start(builder, environment, stdin, deadline);
    }

    /** The jar or directory that a class was loaded from. */
    public static Path locationOf(Class<?> type) {
        try {
            return Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(type.getName(), e);
        }
    }

    private void prepare(Map<String, String> variables) {
        variables.keySet().removeIf(name -> name.matches("(RONDO|UCX)_.*|.*JAVA(_TOOL)?_OPTIONS|CLASSPATH"));
        variables.put("UCX_NET_DEVICES", "lo");
        variables.put("JAVA_HOME", jdk.toString());
        if (mainClass == null && !jvmOptions.isEmpty()) {
            variables.put("RONDO_JAVA_OPTIONS", String.join(" ", jvmOptions));
        }
        variables.putAll(environment);
    }

    private List<String> commandLine() {
        List<String> words = new ArrayList<>(wrapper);
        if (launcher == Launcher.BUILT_IN) {
            addBuiltIn(words);
            return words;
        }
        words.addAll(launcher.prefix(ranks));
        words.addAll(launcherOptions);
        if (mainClass == null) {
            words.add(distribution.command(program).toString());
        } else {
            // mpirun 4.1 takes the first argument that contains "cp" for the class path flag, so the real one leads.
            words.addAll(List.of(jdk.resolve("bin/java").toString(), "-cp"));
            words.add(distribution.library() + File.pathSeparator + testClassPath());
            words.add("--enable-native-access=ALL-UNNAMED");
            addMainClass(words);
        }
        words.addAll(arguments);
        return words;
    }

    private void addBuiltIn(List<String> words) {
        boolean subcommand = mainClass == null && program.equals("rondo");
        words.add(distribution.command("rondo").toString());
        words.add(mainClass != null ? "run" : subcommand ? arguments.get(0) : "bench");
        words.addAll(List.of("-np", Integer.toString(ranks)));
        words.addAll(launcherOptions);
        if (mainClass != null) {
            words.addAll(List.of("-cp", testClassPath()));
            addMainClass(words);
        } else if (!subcommand) {
            words.add(program);
        }
        words.addAll(arguments.subList(subcommand ? 1 : 0, arguments.size()));
    }

    private void addMainClass(List<String> words) {
        words.add("-ea");
        words.addAll(jvmOptions);
        words.add(program);
    }

    private String testClassPath() {
        return String.join(File.pathSeparator, classPath);
    }
}

package io.rondo.compat;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Distribution;
import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.MostlyWaits;
import io.rondo.jobs.RunningJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compiles programs against lib/mpj.jar, and starts them as users of MPJ Express and mpiJava do. */
class MpjIT {
    private static final Path LIB = Distribution.built().library().getParent();
    private static final String JAVA = System.getProperty("java.home") + "/bin/java";
    private static final String ASSERTJ = Job.locationOf(Assertions.class).toString();
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    @TempDir
    static Path home;

    private static Path classes;

    @BeforeAll
    static void compile() throws IOException {
        classes = home.resolve("my classes");
        List<String> words = new ArrayList<>(
                List.of("-proc:none", "-cp", LIB.resolve("mpi.jar") + ":" + ASSERTJ, "-d", classes.toString()));
        try (Stream<Path> sources = Files.list(Path.of("src/mpj/java/suite"))) {
            sources.forEach(source -> words.add(source.toString()));
        }
        tool("javac", words.toArray(new String[0]));
        tool("jar", "-c", "-f", home + "/program.jar", "-e", "suite.Ending", "-C", classes.toString(), ".");
    }

    @ParameterizedTest(name = "over {0}")
    @ValueSource(strings = {"shm", "ucx"})
    void callsMeanWhatProgramsExpect(String transport) {
        JobResult result = mpjrun("-np", "4", "-cp", ASSERTJ, "-Djdk.serialFilter=!java.util.BitSet", "suite.Suite")
                .env("RONDO_TRANSPORTS", transport)
                // A site may have set this for the other API, whose way of ending must not get in the way.
                .env("RONDO_FINALIZE_OPTIONAL", transport.equals("shm") ? "1" : "0")
                .run();

        assertThat(result.assertSuccess().assertQuiet().stdoutLines())
                .hasSize(4)
                .allMatch(line -> line.matches("rank [0-3] of 4 passed [34]\\d"));
    }

    @Test
    void optionsCountAfterTheClassAndMainGetsThreeArgumentsFirst() {
        JobResult result = mpjrun(
                        "-dev",
                        "multicore",
                        "suite.Ending",
                        "-v",
                        "-np",
                        "2",
                        "a b",
                        "-psl",
                        "9000000",
                        "-classpath",
                        LIB + "/mpj.jar")
                .env("CLASSPATH", "/nowhere")
                .stdin("typed\n")
                .run();

        assertThat(result.assertSuccess().assertQuiet().stdoutLines())
                .containsExactlyInAnyOrder(
                        "[0, 2, smpdev, -v, a b] [-v, a b] 1 typed my classes",
                        "[1, 2, smpdev, -v, a b] [-v, a b] 1 null my classes");
    }

    @Test
    void theStarterRunsAJarOnEveryCoreAndSaysWhatReplacesDaemons() {
        String line = "-dev niodev -machinesfile hosts -dport 1 -src -wdir / program.jar x";
        JobResult result = Job.command(JAVA, "-XX:ActiveProcessorCount=2", "-jar", LIB + "/starter.jar")
                .arguments(line.split(" "))
                .inDirectory(home)
                .run();

        assertThat(result.assertSuccess().stdoutLines())
                .containsExactlyInAnyOrder("[0, 2, smpdev, x] [x] 1 null ", "[1, 2, smpdev, x] [x] 1 null ");
        assertThat(result.stderr().lines()).singleElement().asString().contains("no daemons", "mpirun");
    }

    @Test
    void aProgramMayLaunchAJobAndIsItselfAJobOfOne() {
        JobResult result = Job.command(JAVA, "-cp", LIB + "/starter.jar:my classes", "suite.Ending", "launch")
                .inDirectory(home)
                .run();

        assertThat(result.assertSuccess().stdout())
                .containsSubsequence("[0, 1, smpdev, launched] [launched] 1", "[launch] [launch] 1");
    }

    @Test
    void underMpirunAProgramGetsEitherKindOfArguments() {
        String path = LIB + "/mpj.jar:.";
        Job withThree = Job.command(JAVA, "-cp", path, "mpi.MPJMain", "suite.Ending", "x");
        Job asTyped = Job.command(JAVA, "-cp", path, "suite.Ending", "x", "y", "z");

        assertThat(underMpirun(withThree))
                .containsExactlyInAnyOrder(
                        "[0, 2, smpdev, x] [x] 1 null my classes", "[1, 2, smpdev, x] [x] 1 null my classes");
        assertThat(underMpirun(asTyped)).hasSize(2).containsOnly("[x, y, z] [x, y, z] 1 null my classes");
    }

    @Test
    void aJobEndsWell() {
        Map<String, String> outputs = Map.of(
                "no finalize", "received 100000",
                "exit after finalize", "received 100000",
                "idle pool", "received 1",
                "late", "found true");

        endInEachWay(outputs.keySet())
                .forEach((ending, result) -> assertThat(
                                result.assertSuccess().assertQuiet().stdoutLines())
                        .as(ending)
                        .containsExactly(outputs.get(ending)));
    }

    @Test
    @MostlyWaits
    void oneRankEndsTheJobWithItsStatusAndAWord() {
        Map<String, JobResult> results =
                endInEachWay(Set.of("exception", "exit", "exit while busy", "abort", "second finalize"));

        assertThat(results.get("exception").assertStatus(1).stderr()).contains("the program's own failure");
        assertThat(results.get("exit").assertStatus(3).stderr()).contains("rank 1 exited with status 3");
        assertThat(results.get("exit").stdout())
                .as("no banner, and empty lines stay")
                .isEqualTo("\n");
        assertThat(results.get("exit while busy").assertStatus(0).stderr())
                .contains("rank 1 exited with status 0 before MPI.Finalize");
        assertThat(results.get("abort").assertStatus(7).stderr()).contains("abort(7)");
        assertThat(results.get("second finalize").assertStatus(1).stderr()).contains("rank 1 has called MPI.Finalize");
    }

    @Test
    void aWrongCommandLineFailsAndNamesItsFault() {
        mpjrun("-np", "1", "Missing").run().assertStatus(1).assertFailure("cannot run Missing");
        mpjrun("-np", "x", "Main").run().assertStatus(2).assertFailure("expected a number");
    }

    @Test
    void rondoRunSaysWhatToType() {
        String stderr = Job.command("rondo", "run", "-np", "1", "-cp", "my classes", "suite.Ending", "it's")
                .inDirectory(home)
                .run()
                .assertFailure("written for MPJ Express")
                .stderr();
        assertThat(stderr).contains("name one of them, not lib/*");
        String advice = stderr.lines().reduce("", (earlier, last) -> last);

        assertThat(Job.command("/bin/sh", "-c", advice)
                        .inDirectory(home)
                        .run()
                        .assertSuccess()
                        .stdout())
                .startsWith("[0, 1, smpdev, it's]");
    }

    @Test
    void rondoRunOfASourceFileSaysHowToCompileIt() throws IOException {
        Files.writeString(
                home.resolve("Old.java"), "class Old { mpi.Comm all = mpi.MPI.COMM_WORLD; int me = all.Rank(); }");

        Job.command("rondo", "run", "-np", "1", QUICK_START, "Old.java")
                .inDirectory(home)
                .run()
                .assertFailure("mpj.jar:. -d . Old.java && ");
    }

    /** The jobs spend much of their time asleep, so they run side by side. */
    private static Map<String, JobResult> endInEachWay(Set<String> endings) {
        Map<String, RunningJob> jobs = new HashMap<>();
        try {
            endings.forEach(ending -> jobs.put(
                    ending,
                    mpjrun("-np", "2", "-Dending=" + ending, "suite.Ending").start()));
            return endings.stream()
                    .collect(Collectors.toMap(
                            ending -> ending, ending -> jobs.get(ending).await()));
        } finally {
            jobs.values().forEach(RunningJob::close);
        }
    }

    private static Job mpjrun(String... words) {
        return Job.command("mpjrun.sh", QUICK_START).arguments(words).inDirectory(classes);
    }

    private static List<String> underMpirun(Job job) {
        return job.ranks(2)
                .under(Launcher.OPEN_MPI)
                .inDirectory(classes)
                .run()
                .assertSuccess()
                .stdoutLines();
    }

    private static void tool(String name, String... words) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, words))
                .isZero();
    }
}

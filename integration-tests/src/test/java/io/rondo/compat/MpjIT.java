package io.rondo.compat;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Distribution;
import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
                .run();

        assertThat(result.assertSuccess().assertQuiet().stdoutLines())
                .hasSize(4)
                .allMatch(line -> line.matches("rank [0-3] of 4 passed 3\\d"));
    }

    @Test
    void optionsCountAfterTheClassAndMainGetsThreeArgumentsFirst() {
        JobResult result = mpjrun("-dev", "multicore", "suite.Ending", "-v", "-np", "2", "a b", "-psl", "9000000")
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

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "no finalize, received 100000",
        "exit after finalize, received 100000",
        "idle pool, received 1",
        "late, found true"
    })
    void aJobEndsWell(String ending, String output) {
        assertThat(end(ending).assertSuccess().assertQuiet().stdoutLines()).containsExactly(output);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "exception, 1, the program's own failure",
        "exit, 3, rank 1 exited with status 3",
        "exit while busy, 0, rank 1 exited with status 0 before MPI.Finalize",
        "abort, 7, abort(7)",
        "finalize, 1, rank 1 has called MPI.Finalize"
    })
    void oneRankEndsTheJobWithItsStatusAndAWord(String ending, int status, String cause) {
        assertThat(end(ending).assertStatus(status).stderr()).contains(cause);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "-np 1 Missing, 1, cannot run Missing",
        "-np x Main, 2, expected a number",
        "Main -np, 2, -np needs a value",
        "-np 1, 2, no class or jar",
        "-wdir nowhere Main, 2, no directory",
        "-dev other Main, 2, expected multicore",
        "missing.jar, 2, no such file"
    })
    void aWrongCommandLineNamesItsFault(String line, int status, String cause) {
        mpjrun(line.split(" ")).run().assertStatus(status).assertFailure(cause);
    }

    @Test
    void rondoRunSaysWhatToType() {
        String stderr = Job.command("rondo", "run", "-np", "1", "-cp", "my classes", "suite.Ending", "it's")
                .inDirectory(home)
                .run()
                .assertFailure("written for MPJ Express")
                .stderr();
        String advice = stderr.lines().reduce("", (earlier, last) -> last);

        assertThat(Job.command("/bin/sh", "-c", advice)
                        .inDirectory(home)
                        .run()
                        .assertSuccess()
                        .stdout())
                .startsWith("[0, 1, smpdev, it's]");
    }

    private static JobResult end(String ending) {
        return mpjrun("-np", "2", "-Dending=" + ending, "suite.Ending").run();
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

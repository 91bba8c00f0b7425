package io.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Distribution;
import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.launch.Greeter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RondoCommandIT {
    private static final String GREETER = Greeter.class.getName();
    private static final String TEST_CLASSES = Job.locationOf(Greeter.class).toString();

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void runsASourceFileWithoutAWarning(int release) throws IOException {
        Files.writeString(folder.resolve("Hello.java"), """
                public class Hello {
                    public static void main(String[] args) {
                        mpi.MPI.Init(args);
                        System.out.println(System.getenv("WORD") + System.getProperty("mark") + jcuda.Sizeof.INT);
                        mpi.MPI.Finalize();
                    }
                }
                """);

        JobResult result = rondo("run", "-Dmark=!", "-np", "2", "-x", "WORD=a=b", "Hello.java")
                .jdk(release)
                .run();

        assertThat(result.assertSuccess().assertQuiet().stdoutLines()).containsExactly("a=b!4", "a=b!4");
    }

    @Test
    void runsAJarWhenEveryPathHasSpaces() throws IOException {
        Path jar = Files.createDirectory(folder.resolve("my work")).resolve("the app.jar");
        String entry = GREETER.replace('.', '/') + ".class";
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "cfe", jar.toString(), GREETER, "-C", TEST_CLASSES, entry);
        Distribution moved = new Distribution(folder.resolve("my tools"));
        Job.command(
                        "/bin/cp",
                        "-r",
                        Distribution.built().home().toString(),
                        moved.home().toString())
                .run()
                .assertSuccess();

        Job job = rondo("run", "-np", "2", "-jar", jar.toString(), "two words", "-np", "");

        assertGreets(job.from(moved).inDirectory(jar.getParent()), "two words", "-np", "");
    }

    @Test
    void keepsTheClassPathOfTheEnvironment() {
        assertGreets(rondo("run", "-np", "2", GREETER).env("CLASSPATH", TEST_CLASSES));
    }

    @Test
    void keepsTheClassPathOfAnArgumentFile() throws IOException {
        Files.writeString(folder.resolve("options"), "--class-path='" + TEST_CLASSES + "' " + GREETER + " filed");

        assertGreets(rondo("run", "-np", "2", "@options", "typed"), "filed", "typed");
    }

    @Test
    void givesOptionsToChosenRanksAndTagsTheirLines() {
        JobResult result = Job.of(Marked.class)
                .ranks(3)
                .under(Launcher.BUILT_IN, "--tag-output", "--rank-option", "0,2-2=-Dmark=a=b")
                .jvmOptions("-Dmark=all")
                .run();

        assertThat(result.assertSuccess().stdoutLines())
                .containsExactlyInAnyOrder(
                        "[0] a=b", "[0] ", "[0] end", "[1] all", "[1] ", "[1] end", "[2] a=b", "[2] ", "[2] end");
        assertThat(result.stderr().lines()).containsExactlyInAnyOrder("[0] error", "[1] error", "[2] error");
    }

    @Test
    void theClassPathLeadsWithTheLibrary() {
        String printed = rondo("classpath").run().assertSuccess().stdout().strip();

        assertThat(printed.split(":", -1))
                .allSatisfy(jar -> assertThat(Path.of(jar)).isRegularFile())
                .satisfies(jars -> assertThat(jars[0]).endsWith("/lib/rondo-mpi.jar"));
    }

    @Test
    void benchStartsItsOwnRanks() {
        JobResult result = rondo("bench", "-np", "2", "osu_latency", "-m", "8:8", "-i", "5", "-x", "1")
                .run();

        assertThat(result.assertSuccess().assertQuiet().stdoutLines())
                .last()
                .asString()
                .startsWith("8 ");
    }

    @Test
    void benchAloneListsTheBenchmarks() {
        assertThat(rondo("bench").run().assertSuccess().stdoutLines()).contains("osu_bibw", "alltoall_perf");
    }

    @Test
    void namesItsRelease() {
        assertThat(rondo("--version").run().assertSuccess().stdout()).matches("rondo \\d+\\.\\d+\\S*\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--help", "run --help", "help bench", "classpath -h"})
    void helpGivesAnExample(String words) {
        assertThat(rondo(words.split(" ", -1)).run().assertSuccess().stdout()).contains("Usage: rondo", "Example:");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rnu                            | did you mean run?
            run Main                       | needs -np N
            run -np                        | -np needs a value
            run -np 0 Main                 | -np is "0"
            run -np 2                      | needs a program
            run -np 2 --hostfile h Main    | --hostfile is an option of neither
            run -np 2 -x =1 Main           | expected NAME=VALUE
            run -np 2 -jar absent.jar      | absent.jar: no such file
            run -np 2 Absent.java          | Absent.java: no such file
            run --rank-option 0 Main       | expected RANKS=OPTION
            run -np 2 --rank-option 1-2=-ea Main | names rank 2, but the last rank is 1
            bench -pn 2 osu_bw             | -pn is not an option
            """)
    void aMistakeGetsOneLine(String words, String message) {
        JobResult result = rondo(words.split(" ", -1)).run().assertStatus(2).assertFailure(message);

        assertThat(result.stderr()).hasLineCount(1);
    }

    static final class Marked {
        public static void main(String[] args) {
            System.out.print(System.getProperty("mark") + "\n\nend");
            System.err.println("error");
        }
    }

    private Job rondo(String... arguments) {
        return Job.command("rondo", arguments).inDirectory(folder);
    }

    private static void assertGreets(Job job, String... arguments) {
        assertThat(job.run().assertSuccess().stdoutLines()).containsExactlyInAnyOrder(Greeter.linesOfTwo(arguments));
    }
}

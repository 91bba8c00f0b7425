package runtime.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MPJOptionsTest {
    @Test
    void eachRankGetsItsOwnDebugPortAndJavasOptions() {
        List<ProcessBuilder> ranks =
                new MPJOptions(List.of("-Xmx1g", "Main", "-debug", "8000", "-Xmx2g", "-np", "2\r")).commands();

        assertThat(ranks).hasSize(2);
        assertThat(ranks.get(1).command())
                .containsSubsequence("-Xmx1g", "-cp")
                .anyMatch(word -> word.endsWith("address=127.0.0.1:8002"))
                .endsWith("mpi.MPJMain", "Main", "-Xmx2g");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "Main -np, -np needs a value",
        "-np 1, no class or jar",
        "-wdir nowhere Main, no directory",
        "-dev other Main, expected multicore",
        "missing.jar, no such file"
    })
    void aWrongCommandLineNamesItsFault(String line, String cause) {
        assertThatThrownBy(() -> new MPJOptions(List.of(line.split(" "))).commands())
                .hasMessageContaining(cause);
    }

    @Test
    void profileGetsAWordOnWhatReplacesIt() {
        assertThat(new MPJOptions(List.of("Main", "-profile")).notices)
                .singleElement()
                .asString()
                .contains("FlightRecording");
    }

    /** As under Maven's exec:java. */
    @Test
    void ranksFindWhatOnlyTheCallersClassLoaderKnows() throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        try (URLClassLoader project =
                new URLClassLoader(new URL[] {new File("/my classes").toURI().toURL()})) {
            thread.setContextClassLoader(project);
            assertThat(new MPJOptions(List.of("Main")).commands().get(0).command())
                    .anyMatch(word -> word.contains(":/my classes:"));
        } finally {
            thread.setContextClassLoader(usual);
        }
    }

    @Test
    void anyCommandLineIsRunOrRefusedWithAReason() {
        List<String> words = List.of(
                "-np -cp -jar -wdir -dev -psl -debug -src -machinesfile 2 -1 9999999999 Main a.jar A.java @a . - -Dx  multicore"
                        .split(" ", -1));
        Random random = new Random(19);
        int run = 0;
        for (int trial = 0; trial < 3000; trial++) {
            List<String> line = random.ints(random.nextInt(6), 0, words.size())
                    .mapToObj(words::get)
                    .toList();
            try {
                assertThat(new MPJOptions(line).commands().get(0).command()).contains("mpi.MPJMain");
                run++;
            } catch (RondoException e) {
                assertThat(e.errorClass).as("%s", line).isEqualTo(ErrorClass.ARG);
            }
        }
        assertThat(run).isBetween(100, 2900);
    }
}

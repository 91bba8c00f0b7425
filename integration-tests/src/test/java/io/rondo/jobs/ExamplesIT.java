package io.rondo.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The examples, compiled and run as a user of the distribution would. Those for a GPU are only compiled. */
class ExamplesIT {
    @TempDir
    static Path classes;

    @BeforeAll
    static void compileAll() throws IOException {
        Job compiler = Job.command("mpijavac", "-Xlint:all", "-Werror", "-d", classes.toString());
        try (Stream<Path> files = Files.list(Distribution.built().home().resolve("examples"))) {
            files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(compiler::arguments);
        }
        compiler.run().assertSuccess();
    }

    @Test
    void aCheckpointRestartsOnAnotherNumberOfRanks(@TempDir Path folder) {
        for (int run = 0; run < 2; run++) {
            String ranks = Integer.toString(3 - run);
            JobResult result = Job.command("rondo", "run", "-np", ranks, "-cp", classes.toString(), "Checkpoint")
                    .inDirectory(folder)
                    .run();

            assertThat(result.assertSuccess().assertQuiet().stdout()).contains("Went from step " + 10 * run + " to");
        }
        assertThat(folder.toFile().list()).containsExactly("checkpoint.dat");
    }

    @ParameterizedTest
    @CsvSource({
        "Hello, 2, Hello from rank 1 of 2",
        "Ring, 3, came back as 3",
        "Ring, 1, came back as 0",
        "Pi, 3, Pi is about 3.14159265",
        "HaloExchange, 6, 3 x 2 grid is right",
        "HaloExchange, 1, 1 x 1 grid is right",
        "SharedCounter, 3, 78498 primes",
        "Manager, 1, 3 workers found 78498 primes",
        "TaskFarm, 3, 78498 primes"
    })
    void eachChecksItselfAndSaysSo(String example, String ranks, String output) {
        JobResult result = Job.command("rondo", "run", "-np", ranks, "-cp", classes.toString(), example)
                .run();

        assertThat(result.assertSuccess().assertQuiet().stdout()).contains(output);
    }
}

package io.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import mpi.MPI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClassArchiveIT {
    private static final FileTime LONG_AGO = FileTime.fromMillis(0);

    @TempDir
    Path cache;

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void theFirstJobMakesItAndTheNextOneMapsIt(int jdk) {
        assertThat(output(job().jdk(jdk))).doesNotContain("SharedArchiveFile");

        assertThat(output(job().jdk(jdk))).contains("SharedArchiveFile", "mapped");
    }

    @Test
    void oneThatWasCutShortIsMadeAgain() throws IOException {
        output(job());
        Path archive = onlyArchive();
        byte[] half = Arrays.copyOf(Files.readAllBytes(archive), (int) Files.size(archive) / 2);
        Files.delete(archive);
        Files.write(archive, half);

        assertThat(output(job())).doesNotContain("SharedArchiveFile");
        assertThat(Files.size(onlyArchive())).isGreaterThan(half.length);
    }

    @Test
    void aJobOutlivesItsArchive() {
        output(job());
        assertThat(output(job().arguments(onlyArchive().toString()))).contains("mapped");
    }

    @Test
    void itAgesFromItsLastUse() throws IOException {
        Path unused =
                Files.createFile(Files.createDirectory(cache.resolve("rondo")).resolve("other-0.jsa"));
        Files.setLastModifiedTime(unused, LONG_AGO);
        output(job());
        Files.setLastModifiedTime(onlyArchive(), LONG_AGO);

        assertThat(output(job())).contains("mapped");
        assertThat(Files.getLastModifiedTime(onlyArchive())).isGreaterThan(LONG_AGO);
    }

    @Test
    void aRankWithJvmOptionsOfItsOwnGoesWithout() {
        output(job().jvmOptions("-Xshare:auto"));

        assertThat(cache).isEmptyDirectory();
    }

    @Test
    void aCacheThatCannotBeWrittenIsNoError() throws IOException {
        Files.createFile(cache.resolve("rondo"));

        assertThat(output(job())).doesNotContain("SharedArchiveFile");
    }

    private Path onlyArchive() {
        File[] files = cache.resolve("rondo").toFile().listFiles();
        assertThat(files).hasSize(1);
        return files[0].toPath();
    }

    private Job job() {
        return Job.of(Reporter.class).env("XDG_CACHE_HOME", cache.toString());
    }

    /** The JVM warns on standard output, so that must hold the program's one line and no other. */
    private static String output(Job job) {
        String output = job.run().assertSuccess().assertQuiet().stdout();
        assertThat(output).hasLineCount(1);
        return output;
    }

    /** Prints its JVM's options, and whether that has accepted an archive. It empties a file that it is given. */
    static final class Reporter {
        public static void main(String[] args) throws IOException {
            MPI.Init(args);
            List<String> options = ManagementFactory.getRuntimeMXBean().getInputArguments();
            boolean mapped = false;
            for (String option : options) {
                if (option.startsWith("-XX:SharedArchiveFile=")) {
                    Object inode = Files.getAttribute(Path.of(option.substring(option.indexOf('=') + 1)), "unix:ino");
                    mapped = Files.readString(Path.of("/proc/self/maps")).contains(" " + inode + " ");
                }
            }
            if (args.length > 0) {
                Files.write(Path.of(args[0]), new byte[0]);
            }
            MPI.COMM_SELF.allReduce(new int[1], 1, MPI.INT, MPI.SUM);
            System.out.println(options + (mapped ? " mapped" : ""));
            MPI.Finalize();
        }
    }
}

package io.rondo.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Distribution;
import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.Programs;
import io.rondo.jobs.RunningJob;
import io.rondo.launch.FailureIT.UnderEveryLauncher;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StartUpIT {
    @TempDir
    Path folder;

    @UnderEveryLauncher
    void ranksMeetAndTheirChildrenAreAlone(Launcher launcher) {
        JobResult result = Job.of(Parent.class).ranks(2).under(launcher).run().assertSuccess();

        assertThat(result.stdoutLines())
                .containsExactlyInAnyOrder("parent 0 of 2", "parent 1 of 2", "0 of 1 heard 0 []");
    }

    /** On a rank's one core a class takes 0.4 ms, and the first lambda, pattern, stream or format 10 ms or more. */
    @Test
    void initLoadsFewClassesAndNoneOfTheSlowOnes() throws IOException {
        Job.of(OnlyInit.class)
                .ranks(2)
                .jvmOptions("-Xlog:class+load:file=" + folder.resolve("%p.log"))
                .run()
                .assertSuccess();

        assertThat(folder.toFile().listFiles()).hasSize(2);
        for (File log : folder.toFile().listFiles()) {
            List<String> loaded = Files.readAllLines(log.toPath()).stream()
                    .dropWhile(line -> !line.contains(" mpi.MPI "))
                    .takeWhile(line -> !line.contains(OnlyInit.Over.class.getName()))
                    .toList();
            assertThat(loaded.stream().filter(line -> line.contains("rondo-mpi.jar")))
                    .hasSizeBetween(50, 190);
            assertThat(loaded).noneMatch(line -> line.matches(".*(\\$\\$Lambda|java.util.(regex|stream|Formatter)).*"));
        }
    }

    @Test
    void hydraMayGiveAPortInsteadOfADescriptor() {
        assertGreets(Job.of(Greeter.class)
                .ranks(2)
                .under(Launcher.HYDRA, "-pmi-port")
                .run());
    }

    @Test
    void aLauncherWithNoProtocolIsRefused() {
        Job.of(Greeter.class)
                .under(Launcher.NONE)
                .env("SLURM_STEP_NUM_TASKS", "4")
                .run()
                .assertFailure("one of 4", "srun --mpi=pmi2");
    }

    @Test
    void twoJobsAtOnceKeepApart() {
        try (RunningJob first = Job.of(Greeter.class, "first").ranks(2).start();
                RunningJob second = Job.of(Greeter.class, "second").ranks(2).start()) {
            assertGreets(first.await(), "first");
            assertGreets(second.await(), "second");
        }
    }

    @Test
    void ranksOfDifferentReleasesRefuseEachOther() throws IOException {
        Path version = folder.resolve("io/rondo/diagnostics/version.properties");
        Files.createDirectories(version.getParent());
        Files.writeString(version, "version=0.0.1-other\n", UTF_8);
        String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
        String classPath = Distribution.built().library() + ":" + Job.locationOf(Greeter.class);

        Job.command(java, "-cp", classPath, Greeter.class.getName())
                .arguments(":", "-n", "1", java, "-cp", folder + ":" + classPath, Greeter.class.getName())
                .under(Launcher.HYDRA)
                .run()
                .assertFailure("0.0.1-other");
    }

    @ParameterizedTest
    @ValueSource(strings = {"noexec", "ro"})
    void aRestrictedTemporaryFolderIsWorkedAround(String restriction) {
        assertGreets(Job.of(Greeter.class)
                .ranks(2)
                .env("RONDO_JAVA_OPTIONS", "-Djava.io.tmpdir=" + folder)
                .wrappedIn(Programs.requireUnshared("--mount", "mount -t tmpfs -o " + restriction + " none " + folder))
                .run()
                .assertQuiet());
    }

    @Test
    void aFullDevShmDoesNoHarm() {
        String fill = "mount -t tmpfs -o size=64k none /dev/shm && head -c 64k /dev/zero >/dev/shm/ballast";

        assertGreets(Job.of(Greeter.class)
                .ranks(2)
                .env("RONDO_TRANSPORTS", "shm")
                .wrappedIn(Programs.requireUnshared("--mount", fill))
                .run()
                .assertQuiet());
    }

    @Test
    void aShutdownHookMayCallFinalize() {
        Job.of(FinalizesInAHook.class).ranks(2).run().assertSuccess().assertQuiet();
    }

    private static void assertGreets(JobResult result, String... arguments) {
        assertThat(result.assertSuccess().stdoutLines()).containsExactlyInAnyOrder(Greeter.linesOfTwo(arguments));
    }

    static final class Parent {
        public static void main(String[] args) throws IOException, InterruptedException {
            MPI.Init(args);
            System.out.println("parent " + MPI.COMM_WORLD.getRank() + " of " + MPI.COMM_WORLD.getSize());
            if (MPI.COMM_WORLD.getRank() == 0) {
                List<String> command = new ArrayList<>(List.of("sh", "-c", "\"$@\"; exit", "sh"));
                command.add(System.getProperty("java.home") + "/bin/java");
                command.addAll(List.of("-cp", System.getProperty("java.class.path"), Greeter.class.getName()));
                new ProcessBuilder(command).inheritIO().start().waitFor();
            }
            MPI.Finalize();
        }
    }

    static final class FinalizesInAHook {
        public static void main(String[] args) {
            MPI.Init(args);
            Runtime.getRuntime().addShutdownHook(new Thread(MPI::Finalize));
        }
    }

    static final class OnlyInit {
        public static void main(String[] args) {
            MPI.Init(args);
            Over.finish();
        }

        /** Marks the end of Init in the log. */
        static final class Over {
            static void finish() {
                MPI.Finalize();
            }
        }
    }
}

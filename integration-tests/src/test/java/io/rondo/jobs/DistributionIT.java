package io.rondo.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tarball as a site might install it: read-only, on a path with spaces, its commands linked from elsewhere. */
class DistributionIT {
    private static final String HELLO = """
            import mpi.MPI;

            public class Hello {
                public static void main(String[] args) throws Exception {
                    MPI.Init(args);
                    System.out.println(MPI.COMM_WORLD.getRank() + " of " + MPI.COMM_WORLD.getSize());
                    MPI.Finalize();
                }
            }
            """;

    @TempDir
    static Path job;

    private static Distribution unpacked;
    private static Distribution linked;

    @TempDir
    Path work;

    @BeforeAll
    static void install() throws IOException {
        unpacked = new Distribution(Files.createDirectories(job.resolve("shared software/rondo here")));
        String home = unpacked.home().toString();
        system("tar", "-xzf", System.getProperty("rondo.tarball"), "--strip-components=1", "-C", home);
        system("chmod", "-R", "a-w", home);

        linked = new Distribution(job.resolve("my links"));
        Path bin = Files.createDirectories(linked.home().resolve("bin"));
        for (String name : List.of("rondo", "mpijavac", "osu_latency")) {
            Files.createSymbolicLink(linked.command(name), bin.relativize(unpacked.command(name)));
        }
    }

    /** Root may write whatever the modes say, so look for what it wrote. */
    @AfterAll
    static void nothingWasWrittenIntoTheDistribution() {
        String home = unpacked.home().toString();
        JobResult writable = system("find", home, "-perm", "-u+w");
        system("chmod", "-R", "u+w", home);

        assertThat(writable.stdout()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void compilesAndRunsAProgramWithoutAWarning(int jdk) throws IOException {
        Files.writeString(work.resolve("Hello.java"), HELLO);

        succeed(Job.command("mpijavac", "-Xlint:all", "-d", "my classes", "Hello.java")
                .jdk(jdk));
        JobResult result = succeed(Job.command("rondo", "run", "-np", "2", "-cp", "my classes", "Hello")
                .jdk(jdk));

        assertThat(result.stdoutLines()).containsExactlyInAnyOrder("0 of 2", "1 of 2");
    }

    @Test
    void aBenchmarkCommandIsOneRankUnderMpirun() {
        JobResult result = succeed(Job.command("osu_latency", "-m", "8:8", "-i", "10", "-x", "1")
                .jvmOptions("-Xss2m")
                .ranks(2)
                .under(Launcher.OPEN_MPI));

        assertThat(result.stdout()).containsPattern("(?m)^8 +\\d+\\.\\d+");
    }

    @Test
    void mpijavacKeepsTheUsersClassPath() {
        JobResult result = succeed(Job.command("mpijavac", "--showme", "-cp", "a b.jar", "A.java"));

        assertThat(result.stdout()).containsOnlyOnce(" -cp ").contains("rondo-mpi.jar:a b.jar:");
    }

    @Test
    void mpijavacShowsAnExampleBeforeJavacsHelp() {
        JobResult result = succeed(Job.command("mpijavac", "--help"));

        assertThat(result.stdout()).containsSubsequence("Example:", "mpijavac -d classes", "Usage: javac");
    }

    @Test
    void theUsersJvmOptionsMayChooseAnotherCollector() {
        JobResult result = succeed(Job.command("rondo", "classpath").jvmOptions("-XX:+UseG1GC", "-Xlog:gc"));

        assertThat(result.stdout()).contains("Using G1", "rondo here/lib/");
    }

    @Test
    void aWrongJavaHomeIsNamed() {
        Job.command("rondo", "info")
                .from(linked)
                .env("JAVA_HOME", work.toString())
                .run()
                .assertFailure("JAVA_HOME is " + work);
    }

    @Test
    void theLibraryIsOneNamedModuleWithItsNativePartAndNoForeignClass() throws IOException {
        assertThat(ModuleFinder.of(unpacked.library()).find("io.rondo.mpi")).isPresent();
        try (JarFile jar = new JarFile(unpacked.library().toFile())) {
            assertThat(jar.stream().map(JarEntry::getName))
                    .contains("mpi/MPI.class", "io/rondo/os/linux-" + System.getProperty("os.arch") + "/librondo.so")
                    .filteredOn(name -> name.endsWith(".class"))
                    .allMatch(name -> name.startsWith("mpi/") || name.startsWith("io/rondo/"));
        }
    }

    /** Clusters run old systems, and one symbol of a newer glibc keeps the whole library from loading. */
    @Test
    void everyNativeLibraryLoadsOnTheGlibcOfCentOs7() throws IOException {
        try (JarFile jar = new JarFile(unpacked.library().toFile())) {
            for (JarEntry entry :
                    jar.stream().filter(each -> each.getName().endsWith(".so")).toList()) {
                String bytes = new String(jar.getInputStream(entry).readAllBytes(), StandardCharsets.ISO_8859_1);

                assertThat(Pattern.compile("GLIBC_2\\.(\\d+)")
                                .matcher(bytes)
                                .results()
                                .map(version -> Integer.valueOf(version.group(1))))
                        .as(entry.getName())
                        .isNotEmpty()
                        .allMatch(minor -> minor <= 17);
            }
        }
    }

    @Test
    void theNoticeNamesEveryThirdPartyJar() throws IOException {
        String notice = Files.readString(unpacked.home().resolve("NOTICE"));
        try (Stream<Path> jars = Files.list(unpacked.library().getParent())) {
            assertThat(jars.map(jar -> jar.getFileName().toString()))
                    .filteredOn(name ->
                            name.endsWith(".jar") && !name.matches("rondo-.*|(osu-style-bench|mpj|mpi|starter).jar"))
                    .isNotEmpty()
                    .allMatch(name -> notice.contains("lib/" + name));
        }
    }

    private JobResult succeed(Job job) {
        return job.from(linked).inDirectory(work).run().assertSuccess().assertQuiet();
    }

    private static JobResult system(String program, String... arguments) {
        return Job.command(Programs.require(program).toString(), arguments)
                .run()
                .assertSuccess();
    }
}

package io.rondo.versus;

import io.rondo.usage.Arguments;
import io.rondo.usage.Refusal;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The command lines of the programs that are compared. */
final class Programs {
    private final Path home;
    private final Arguments arguments;
    private @Nullable String baseline;

    /** For the distribution in {@code home}. */
    Programs(Path home, Arguments arguments) {
        this.home = home;
        this.arguments = arguments;
        this.baseline = arguments.text("baseline").map(Programs::prebuilt).orElse(null);
    }

    /** The C program, which is built on first use. */
    List<String> baseline(int limitSeconds) {
        if (baseline == null) {
            String program = temporaryFile();
            String source = home.resolve("share/baseline/baseline.c").toString();
            String compiler = arguments.text("mpicc").orElse("mpicc");
            Child.output(List.of(compiler, "-O2", "-o", program, source, "-ldl"), limitSeconds);
            baseline = program;
        }
        return List.of(baseline);
    }

    /** Started just as the distribution's benchmarks are. */
    List<String> java(Class<?> main) {
        String script = "rondo_home=$0; . \"$0/libexec/java.sh\"; exec_java \"$@\"";
        return List.of("sh", "-c", script, home.toString(), main.getName());
    }

    /** As a user would start a program of their own. */
    List<String> plainJava(Class<?> main) {
        String jvm = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return List.of(jvm, "-cp", ownJar(), main.getName());
    }

    List<String> rondoRun(int ranks, Class<?> main) {
        String rondo = home.resolve("bin/rondo").toString();
        return List.of(rondo, "run", "-np", Integer.toString(ranks), "-cp", ownJar(), main.getName());
    }

    private String ownJar() {
        return home.resolve("lib/osu-style-bench.jar").toString();
    }

    private static String prebuilt(String name) {
        File file = new File(name);
        if (!file.isFile() || !file.canExecute()) {
            throw new Refusal("--baseline " + name + " is not an executable file");
        }
        return file.getAbsolutePath();
    }

    private static String temporaryFile() {
        try {
            File directory = Files.createTempDirectory("rondo-versus").toFile();
            File file = new File(directory, "baseline");
            directory.deleteOnExit();
            file.deleteOnExit();
            return file.getPath();
        } catch (IOException e) {
            throw new Refusal("cannot create a temporary directory: " + e.getMessage());
        }
    }
}

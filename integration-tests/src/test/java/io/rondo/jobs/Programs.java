package io.rondo.jobs;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what is installed on this machine, and skips the calling test, with the reason, when it is not. */
public final class Programs {
    private static final Path JDKS = Path.of("/usr/lib/jvm");

    private Programs() {}

    /** The first of these names that is on the PATH. */
    public static Path require(String... names) {
        return Arrays.stream(names)
                .flatMap(name -> Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                        .map(directory -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> abort(String.join(" or ", names) + " is not installed"));
    }

    /** The home of a JDK of this feature release: the running one, or one under /usr/lib/jvm. */
    public static Path requireJdk(int release) {
        if (Runtime.version().feature() == release) {
            return runningJdk();
        }
        return installedJdk(release).orElseGet(() -> abort("No JDK " + release + " is installed under " + JDKS));
    }

    /** The words that run a command in a new namespace, such as {@code --mount}, which a shell command prepares. */
    public static String[] requireUnshared(String namespace, String preparation) {
        String[] words = {require("unshare").toString(), namespace, "sh", "-c", preparation + " && exec \"$@\"", "sh"};
        JobResult trial = Job.command("/bin/true").wrappedIn(words).run();
        return trial.status() == 0 ? words : abort("Cannot prepare a namespace: " + trial.stderr());
    }

    static Path runningJdk() {
        return Path.of(System.getProperty("java.home"));
    }

    private static Optional<Path> installedJdk(int release) {
        if (!Files.isDirectory(JDKS)) {
            return Optional.empty();
        }
        try (Stream<Path> homes = Files.list(JDKS)) {
            for (Path home : homes.sorted().toList()) {
                if (isJdk(home, release)) {
                    return Optional.of(home);
                }
            }
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean isJdk(Path home, int release) throws IOException {
        Path description = home.resolve("release");
        return Files.isExecutable(home.resolve("bin/javac"))
                && Files.isReadable(description)
                && Files.readAllLines(description).stream()
                        .anyMatch(line -> line.matches("JAVA_VERSION=\"" + release + "\\b.*"));
    }
}

package io.rondo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The library's classes as the JVM holds them once parsed, verified and linked, which shortens a rank's Init.
 * An archive suits one JDK and one copy of the jar, so it is made on first use and kept in the user's cache.
 */
final class ClassArchive {
    private static final Duration MAKING_LIMIT = Duration.ofSeconds(20);

    /** Archives of jars and JDKs that are gone would pile up. One that is still wanted is merely made again. */
    private static final Duration LIFETIME = Duration.ofDays(7);

    private final File file;

    private ClassArchive(File file) {
        this.file = file;
    }

    /** The archive for this JDK and installation, made or not; null if there can be none. */
    static @Nullable ClassArchive locate() {
        String chosen = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        File base = new File(chosen.isEmpty() ? System.getProperty("user.home", "") : chosen);
        // Ours is a layer over the JDK's own archive, which this JVM would be sharing if there were one.
        if (!base.isAbsolute()
                || !base.isDirectory()
                || base.getPath().contains(File.pathSeparator)
                || !System.getProperty("java.vm.info", "").contains("sharing")) {
            return null;
        }
        try {
            File folder = new File(base, chosen.isEmpty() ? ".cache/rondo" : "rondo");
            return new ClassArchive(new File(folder, fingerprint() + ".jsa"));
        } catch (IOException e) {
            return null; // The ranks will say what is wrong with the jar.
        }
    }

    /** The options with which a JVM uses the archive. If it should refuse, that is nothing for the user to read. */
    List<String> options() {
        return file.length() == 0 ? List.of() : List.of("-XX:SharedArchiveFile=" + file, "-Xlog:cds*=off");
    }

    /** Takes about a second if the archive is missing. A failure leaves an empty one, so it is not soon repeated. */
    void makeIfMissing() throws InterruptedException {
        if (file.length() > 0) {
            return;
        }
        try {
            removeOld(Files.createDirectories(file.toPath().resolveSibling("")));
            // Whichever launcher creates the file fills it, and does so in one step, since ranks may look at any time.
            if (file.createNewFile()) {
                Path draft = Path.of(file + "." + System.nanoTime());
                if (rehearseInto(draft)) {
                    Files.move(draft, file.toPath(), StandardCopyOption.ATOMIC_MOVE);
                }
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            // The cache is read-only or full, and jobs start a little later.
        }
    }

    private static boolean rehearseInto(Path draft) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(
                        Installation.java(),
                        JavaCommandLine.NATIVE_ACCESS,
                        "-XX:ArchiveClassesAtExit=" + draft,
                        "-cp",
                        Installation.library().getPath(),
                        "mpi.Rehearsal")
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD);
        // No setting, and no launcher above this one, is meant for it. The locale decides how it reads paths.
        builder.environment().keySet().retainAll(List.of("LANG", "LC_ALL", "LC_CTYPE"));
        Process process = builder.start();
        process.waitFor(MAKING_LIMIT.toSeconds(), TimeUnit.SECONDS);
        return process.destroyForcibly().waitFor() == 0;
    }

    private static void removeOld(Path folder) throws IOException {
        File[] files = folder.toFile().listFiles();
        for (File other : files == null ? new File[0] : files) {
            if (other.getName().contains(".jsa")
                    && System.currentTimeMillis() - other.lastModified() > LIFETIME.toMillis()) {
                Files.deleteIfExists(other.toPath());
            }
        }
    }

    /** The JVM knows a jar by its size and time. Every build gives ours the same time, so its bytes count here too. */
    private static String fingerprint() throws IOException {
        CRC32 places = new CRC32();
        for (File part : List.of(Installation.library(), new File(System.getProperty("java.home"), "lib/modules"))) {
            places.update((part + " " + part.length() + " " + part.lastModified()).getBytes(UTF_8));
        }
        CRC32 contents = new CRC32();
        try (InputStream in = new FileInputStream(Installation.library())) {
            contents.update(in.readAllBytes());
        }
        return Long.toHexString(places.getValue() << Integer.SIZE | contents.getValue());
    }
}

package io.rondo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rondo.launch.ThisJvm;
import io.rondo.os.Linux;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The library's classes as the JVM holds them once parsed, verified and linked, which shortens a rank's Init.
 * An archive suits one JDK and one copy of the jar, so it is made on first use and kept in the user's cache.
 */
final class ClassArchive {
    private static final Duration MAKING_LIMIT = Duration.ofSeconds(20);

    /** How long an archive outlives its last use. */
    private static final Duration LIFETIME = Duration.ofDays(60);

    /** The exit statuses after SIGINT, SIGKILL and SIGTERM, which say nothing about the next attempt. */
    private static final List<Integer> STOPPED = List.of(130, 137, 143);

    private final File folder;
    private final String fingerprint;

    private ClassArchive(File folder, String fingerprint) {
        this.folder = folder;
        this.fingerprint = fingerprint;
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
            return new ClassArchive(new File(base, chosen.isEmpty() ? ".cache/rondo" : "rondo"), fingerprint());
        } catch (IOException e) {
            return null; // The ranks will say what is wrong with the jar.
        }
    }

    /** The options with which a JVM uses the archive. If it should refuse, that is nothing for the user to read. */
    List<String> options() {
        File file = find();
        // Only its owner can note the use, so no rank runs code that another user has left in a common cache.
        if (file == null || !file.setLastModified(System.currentTimeMillis())) {
            return List.of();
        }
        try {
            return List.of("-XX:SharedArchiveFile=" + privateCopyOf(file), "-Xlog:cds*=off");
        } catch (IOException e) {
            return List.of(); // It was removed just now.
        }
    }

    /**
     * A JVM crashes if its archive goes just as it starts, is cut short, or is removed by another host of an NFS. So the
     * ranks get a copy in memory, which has no name and lasts as long as this process.
     */
    private String privateCopyOf(File file) throws IOException {
        String copy = "/proc/" + Linux.pid() + "/fd/" + Linux.createMemoryFile(0);
        try (InputStream in = new FileInputStream(file);
                OutputStream out = new FileOutputStream(copy)) {
            if (!file.equals(fileOf(in.transferTo(out)))) {
                throw new IOException(file + " changed while it was read");
            }
        }
        return copy;
    }

    /** Takes about a second if the archive is missing. A failure leaves an empty one, so it is not soon repeated. */
    void makeIfMissing() throws InterruptedException {
        if (find() != null) {
            return;
        }
        try {
            Files.createDirectories(folder.toPath());
            removeUseless();
            if (!fileOf(0).exists()) {
                make();
            }
        } catch (IOException e) {
            // The cache is read-only or full, and jobs start a little later.
        } catch (IllegalStateException e) {
            // The job was interrupted, and this JVM is shutting down.
        }
    }

    /** The archive appears in one step, since another job's ranks may look at any time. */
    private void make() throws IOException, InterruptedException {
        Path draft = Path.of(fileOf(0) + "." + System.nanoTime());
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
        draft.toFile().deleteOnExit();
        Files.createFile(draft);
        int status = trainInto(draft);
        if (!fingerprint.equals(fingerprint())) {
            return; // The jar or the JDK was replaced while the job ran.
        }
        if (status == 0) {
            try (FileChannel written = FileChannel.open(draft)) {
                written.force(false);
            }
            publish(draft, fileOf(Files.size(draft)).toPath());
        } else if (!STOPPED.contains(status)) {
            fileOf(0).createNewFile();
        }
    }

    /** A link, unlike a move, can never replace what another job has made meanwhile. */
    private static void publish(Path draft, Path archive) throws IOException {
        try {
            Files.createLink(archive, draft);
        } catch (FileAlreadyExistsException e) {
            // That one serves as well.
        } catch (IOException e) {
            Files.move(draft, archive); // This file system has no links.
        }
    }

    /** Returns the exit status of a JVM that writes the archive. */
    private static int trainInto(Path draft) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(
                        ThisJvm.java(),
                        ThisJvm.NATIVE_ACCESS,
                        "-XX:ArchiveClassesAtExit=" + draft,
                        "-cp",
                        Installation.library().getPath(),
                        "mpi.TrainingRun")
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD);
        // No setting, and no launcher above this one, is meant for it. The locale decides how it reads paths.
        builder.environment().keySet().retainAll(List.of("LANG", "LC_ALL", "LC_CTYPE"));
        Process process = builder.start();
        // One that is too slow counts as failed, and the shutdown hook ends it.
        return process.waitFor(MAKING_LIMIT.toSeconds(), TimeUnit.SECONDS) ? process.exitValue() : 1;
    }

    private @Nullable File find() {
        for (File file : files()) {
            if (file.length() > 0 && file.equals(fileOf(file.length()))) {
                return file;
            }
        }
        return null;
    }

    /** The length is part of the name because Java 17 crashes on an archive that was cut short. */
    private File fileOf(long length) {
        return new File(folder, fingerprint + "-" + length + ".jsa");
    }

    private File[] files() {
        return Objects.requireNonNullElse(folder.listFiles(), new File[0]);
    }

    private void removeUseless() throws IOException {
        for (File other : files()) {
            String name = other.getName();
            boolean unused =
                    name.contains(".jsa") && System.currentTimeMillis() - other.lastModified() > LIFETIME.toMillis();
            boolean cutShort = name.startsWith(fingerprint + "-")
                    && name.endsWith(".jsa")
                    && !other.equals(fileOf(other.length()));
            if (unused || cutShort) {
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

package io.rondo.os;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Loads the JNI library that is bundled in the jar. */
public final class NativeLibrary {
    private static final @Nullable String FAILURE;

    static {
        // Holds a shutdown back, so that a rank stopped over another's failure does not leave its copy behind.
        Semaphore finished = new Semaphore(0);
        try {
            Runtime.getRuntime().addShutdownHook(new Thread("rondo-unpack") {
                @Override
                public void run() {
                    finished.acquireUninterruptibly();
                }
            });
        } catch (IllegalStateException e) {
            // The shutdown has begun, and this may be one of its hooks.
        }
        try {
            FAILURE = unpackAndLoad();
        } finally {
            finished.release();
        }
    }

    private NativeLibrary() {}

    /** Loads the library if that is still to do; a class with native methods calls this first. */
    public static void require() {
        if (FAILURE != null) {
            throw new RondoException(ErrorClass.OTHER, FAILURE);
        }
    }

    private static @Nullable String unpackAndLoad() {
        String platform =
                System.getProperty("os.name", "").toLowerCase(Locale.ROOT) + "-" + System.getProperty("os.arch");
        byte[] library;
        // Unlike the class, its module does not first search every module of the JDK.
        try (InputStream in =
                NativeLibrary.class.getModule().getResourceAsStream("io/rondo/os/" + platform + "/librondo.so")) {
            if (in == null) {
                return "this jar has no native library for " + platform
                        + "; build Rondo on such a Linux host, or with a cross compiler for it";
            }
            library = in.readAllBytes();
        } catch (IOException e) {
            return "cannot read the native library from the jar: " + e;
        }
        StringJoiner failures = new StringJoiner("; ");
        for (String place : PrivateFolders.places()) {
            try {
                loadFrom(PrivateFolders.createIn(place), library);
                return null;
            } catch (IOException | UnsatisfiedLinkError e) {
                failures.add(e.toString());
            }
        }
        return "cannot load the native library; set -Djava.io.tmpdir to a writable folder that allows execution ("
                + failures + ")";
    }

    /** The copy and its folder are gone once it is loaded. That fails on a file system mounted noexec. */
    @SuppressWarnings("restricted") // Newer JDKs flag System.load; the launchers enable native access.
    private static void loadFrom(Path folder, byte[] library) throws IOException {
        Path file = folder.resolve("librondo.so");
        try {
            // Files.write would first load thirty classes of channels.
            try (OutputStream out = new FileOutputStream(file.toFile())) {
                out.write(library);
            }
            System.load(file.toString());
        } finally {
            Files.deleteIfExists(file);
            Files.delete(folder);
        }
    }
}

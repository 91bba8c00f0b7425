package io.rondo.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * Unpacks JCuda's native libraries before JCuda does. It writes each into the temporary folder on first use, unless a
 * file of that name exists, so of ranks that start together one may load a file half written and die of SIGBUS. It does
 * so even with the libraries on the library path, if they fail to load from there for want of a driver.
 */
public final class JCudaNatives {
    private static final String FOLDER = "lib/";

    private JCudaNatives() {}

    /** Does nothing for a program without JCuda. */
    public static void prepare() {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        try {
            // Much quicker than the search for resources, which begins in every module of the JDK.
            Class.forName("jcuda.LibUtils", false, loader);
            for (URL folder : Collections.list(loader.getResources(FOLDER))) {
                if (folder.openConnection() instanceof JarURLConnection connection) {
                    unpack(connection.getJarFile(), System.getProperty("java.io.tmpdir"));
                }
            }
        } catch (ClassNotFoundException | IOException e) {
            // If the program does use JCuda, that will meet the same obstacle and report it.
        }
    }

    /** Puts those of a jar where JCuda looks for them, each in one step. */
    public static void unpack(JarFile jar, String temporaryFolder) throws IOException {
        for (JarEntry entry : Collections.list(jar.entries())) {
            String name = entry.getName();
            boolean ofJCuda = name.startsWith(FOLDER + "libJCu") || name.startsWith(FOLDER + "libJNvrtc");
            if (ofJCuda
                    && name.contains("-linux-")
                    && name.endsWith(".so")
                    && name.lastIndexOf('/') < FOLDER.length()) {
                Path file = Path.of(temporaryFolder, name.substring(FOLDER.length()));
                // One of another size is still being written, or its writer was killed.
                if (file.toFile().length() != entry.getSize()) {
                    writeWhole(jar, entry, file);
                }
            }
        }
    }

    private static void writeWhole(JarFile jar, JarEntry entry, Path file) throws IOException {
        Path draft = Path.of(file + "." + System.nanoTime());
        try (InputStream in = jar.getInputStream(entry)) {
            Files.copy(in, draft);
            // Other users' programs will load this file too, whatever our umask is.
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rwxr-xr-x"));
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}

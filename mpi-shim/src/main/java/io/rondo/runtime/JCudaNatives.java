package io.rondo.runtime;

import java.io.File;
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
 * file of that name exists, so of ranks that start together one may load a file half written and die of SIGBUS.
 */
final class JCudaNatives {
    private static final String FOLDER = "lib/";
    private static final String NAMES = "lib/libJ(Cu|Nvrtc)[\\w.]*-[\\w.]+-linux-\\w+\\.so";

    private JCudaNatives() {}

    /** Does nothing on a host without a GPU, or for a program without JCuda. */
    static void prepare() {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        if (loader != null && new File("/dev/nvidiactl").exists()) {
            unpack(loader, System.getProperty("java.library.path", ""), Path.of(System.getProperty("java.io.tmpdir")));
        }
    }

    static void unpack(ClassLoader loader, String libraryPath, Path temporary) {
        try {
            for (URL folder : Collections.list(loader.getResources(FOLDER))) {
                if (folder.openConnection() instanceof JarURLConnection connection) {
                    unpack(connection.getJarFile(), libraryPath, temporary);
                }
            }
        } catch (IOException e) {
            // If the program does use JCuda, that will meet the same obstacle and report it.
        }
    }

    private static void unpack(JarFile jar, String libraryPath, Path temporary) throws IOException {
        for (JarEntry entry : Collections.list(jar.entries())) {
            if (entry.getName().startsWith(FOLDER) && entry.getName().matches(NAMES)) {
                String name = entry.getName().substring(FOLDER.length());
                if (!isIn(libraryPath + File.pathSeparator + temporary, name)) {
                    writeWhole(jar, entry, temporary.resolve(name));
                }
            }
        }
    }

    private static boolean isIn(String folders, String name) {
        for (String folder : folders.split(File.pathSeparator, -1)) {
            if (new File(folder, name).exists()) {
                return true;
            }
        }
        return false;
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

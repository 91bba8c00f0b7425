package io.rondo.os;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** Short-lived folders that no other user can enter. */
public final class PrivateFolders {
    private PrivateFolders() {}

    /** Where to try making one, the best first. Any of these may be read-only or full. */
    public static List<String> places() {
        return List.of(
                System.getProperty("java.io.tmpdir", "/tmp"), "/dev/shm", System.getProperty("user.home", "."), ".");
    }

    /** This fails if the name is taken, so the name need not be secret; a random one would take 30 ms. */
    public static Path createIn(String place) throws IOException {
        return Files.createDirectory(
                Path.of(place, "rondo-" + Long.toHexString(System.nanoTime())).toAbsolutePath(),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
}

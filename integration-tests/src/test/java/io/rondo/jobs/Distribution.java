package io.rondo.jobs;

import java.nio.file.Path;

/** An unpacked Rondo distribution. */
public record Distribution(Path home) {
    /** The one that this build made. */
    public static Distribution built() {
        String home = System.getProperty("rondo.dist");
        if (home == null) {
            throw new IllegalStateException("The system property rondo.dist is not set; mvn verify sets it");
        }
        return new Distribution(Path.of(home).toAbsolutePath());
    }

    public Path command(String name) {
        return home.resolve("bin").resolve(name);
    }

    public Path library() {
        return home.resolve("lib/rondo-mpi.jar");
    }
}

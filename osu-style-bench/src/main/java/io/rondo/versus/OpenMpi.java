package io.rondo.versus;

import io.rondo.usage.CommandException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An installation of Open MPI, and the C baseline that is built with it on first use. */
final class OpenMpi {
    final String mpirun;

    /** The {@code libucp} that it brings along, if it does not use the system's. */
    final Optional<Path> ownUcx;

    private final String mpicc;
    private final int limitSeconds;
    private @Nullable Path baseline;
    private @Nullable String version;

    OpenMpi(String mpirun, String mpicc, Optional<String> baseline, int limitSeconds) {
        this.mpirun = mpirun;
        this.mpicc = mpicc;
        this.limitSeconds = limitSeconds;
        this.ownUcx = Optional.of(Path.of(mpirun).resolveSibling("../lib/libucp.so.0"))
                .filter(library -> mpirun.contains("/") && Files.exists(library))
                .map(library -> library.toAbsolutePath().normalize());
        this.baseline = baseline.map(name -> Path.of(name).toAbsolutePath()).orElse(null);
        if (this.baseline != null && !(Files.isRegularFile(this.baseline) && Files.isExecutable(this.baseline))) {
            throw new CommandException("--baseline " + baseline.orElseThrow() + " is not an executable file");
        }
    }

    /** Such as {@code 4.1.4}. */
    String version() {
        if (version == null) {
            List<String> lines = ChildProcess.output(List.of(mpirun, "--version"), limitSeconds);
            version = lines.isEmpty() ? "?" : lines.get(0).replaceFirst(".* ", "");
        }
        return version;
    }

    Path baseline(Path source) {
        if (baseline == null) {
            Path program = JobCommands.temporaryFile("baseline");
            ChildProcess.output(
                    List.of(mpicc, "-O2", "-o", program.toString(), source.toString(), "-ldl"), limitSeconds);
            baseline = program;
        }
        return baseline;
    }
}

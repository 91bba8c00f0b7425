package io.rondo.versus;

import io.rondo.usage.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs other programs, one at a time, and never for longer than a limit. */
record Child(Path scratch, int limitSeconds) {
    private static final int GRACE_SECONDS = 5;

    /**
     * The program's standard output.
     *
     * @throws Refusal if it cannot be started, fails or takes too long
     */
    String output(List<String> command) {
        Path stdout = scratch.resolve("stdout");
        Path stderr = scratch.resolve("stderr");
        Process process;
        try {
            process = new ProcessBuilder(command)
                    .redirectInput(Path.of("/dev/null").toFile())
                    .redirectOutput(stdout.toFile())
                    .redirectError(stderr.toFile())
                    .start();
        } catch (IOException e) {
            throw new Refusal("cannot start " + command.get(0) + "; is it installed and on the PATH?");
        }
        if (!ends(process)) {
            throw new Refusal("no end after " + limitSeconds + " s (see --timeout): " + String.join(" ", command));
        }
        if (process.exitValue() != 0) {
            throw new Refusal(cause(read(stderr), process.exitValue()) + " (from: " + String.join(" ", command) + ")");
        }
        return read(stdout);
    }

    private boolean ends(Process process) {
        // mpirun takes its ranks with it when it is terminated, but not when it is killed.
        Thread onExit = new Thread(process::destroy);
        Runtime.getRuntime().addShutdownHook(onExit);
        try {
            if (process.waitFor(limitSeconds, TimeUnit.SECONDS)) {
                return true;
            }
            process.destroy();
            process.waitFor(GRACE_SECONDS, TimeUnit.SECONDS);
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            Runtime.getRuntime().removeShutdownHook(onExit);
        }
    }

    /** The first line that says something: Open MPI frames its messages with dashes. */
    private static String cause(String stderr, int status) {
        return stderr.lines()
                .filter(line -> line.chars().anyMatch(Character::isLetter))
                .findFirst()
                .orElse("exit status " + status);
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package io.rondo.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * A started job. Its streams are files, so a full pipe or an orphan that holds one open cannot block the test. Closing
 * it kills what is left of the job, and nothing else.
 */
public final class RunningJob implements AutoCloseable {
    private static final long POLL_MILLIS = 100;
    private static final List<String> STREAMS = List.of("stdin", "stdout", "stderr");

    private final Process process;
    private final String description;
    private final Path streams;
    private final Duration deadline;
    private final long startNanos = System.nanoTime();
    /** Every descendant ever seen: once its parent has died, a process can no longer be found from the launcher. */
    private final Set<ProcessHandle> descendants = new LinkedHashSet<>();

    private RunningJob(Process process, String description, Path streams, Duration deadline) {
        this.process = process;
        this.description = description;
        this.streams = streams;
        this.deadline = deadline;
    }

    static RunningJob start(ProcessBuilder builder, Map<String, String> settings, String stdin, Duration deadline) {
        StringBuilder description = new StringBuilder();
        settings.forEach((name, value) -> description.append(name + "=" + value + " "));
        description.append(String.join(" ", builder.command()));
        try {
            Path streams = Files.createTempDirectory("rondo-job");
            builder.redirectInput(
                            Files.writeString(streams.resolve("stdin"), stdin).toFile())
                    .redirectOutput(streams.resolve("stdout").toFile())
                    .redirectError(streams.resolve("stderr").toFile());
            return new RunningJob(builder.start(), description.toString(), streams, deadline);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start " + description, e);
        }
    }

    /** The launcher's process. */
    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** The processes below the launcher that have not ended, orphans included. */
    public List<ProcessHandle> liveDescendants() {
        process.descendants().forEach(descendants::add);
        return descendants.stream().filter(ProcessHandle::isAlive).toList();
    }

    public String stdout() {
        return read("stdout");
    }

    public String stderr() {
        return read("stderr");
    }

    /** Waits until the text has appeared on stdout or stderr. */
    public RunningJob awaitOutput(String text) {
        BooleanSupplier printed = () -> stdout().contains(text) || stderr().contains(text);
        waitUntil(() -> printed.getAsBoolean() || !process.isAlive());
        if (!printed.getAsBoolean()) {
            throw new AssertionError("The job ended without printing \"" + text + "\"\n" + result());
        }
        return this;
    }

    /** Waits for the launcher to end. */
    public JobResult await() {
        waitUntil(() -> !process.isAlive());
        return result();
    }

    /** Waits for processes to end. An orphan that nobody reaps counts as alive, but no longer has a command. */
    public void awaitEndOf(List<ProcessHandle> processes) {
        waitUntil(
                () -> processes.stream().allMatch(each -> each.info().command().isEmpty()));
    }

    @Override
    public void close() {
        kill();
        try {
            for (String name : STREAMS) {
                Files.delete(streams.resolve(name));
            }
            Files.delete(streams);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void waitUntil(BooleanSupplier condition) {
        try {
            boolean done;
            do {
                done = condition.getAsBoolean();
                process.descendants().forEach(descendants::add);
            } while (!done && pause());
            if (!done) {
                kill();
                throw new AssertionError("The job passed its deadline of " + deadline + " and was killed\n" + result());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            kill();
            throw new AssertionError("The test was interrupted and its job killed\n" + result(), e);
        }
    }

    /** Returns false instead if the deadline has passed. */
    private boolean pause() throws InterruptedException {
        if (System.nanoTime() - startNanos > deadline.toNanos()) {
            return false;
        }
        if (process.isAlive()) {
            process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS);
        } else {
            Thread.sleep(POLL_MILLIS);
        }
        return true;
    }

    private void kill() {
        List<ProcessHandle> rest = liveDescendants();
        process.destroyForcibly();
        rest.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    private JobResult result() {
        return new JobResult(description, process.exitValue(), stdout(), stderr());
    }

    private String read(String stream) {
        try {
            return new String(Files.readAllBytes(streams.resolve(stream)), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

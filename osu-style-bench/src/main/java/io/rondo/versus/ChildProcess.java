package io.rondo.versus;

import io.rondo.usage.CommandException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Another program, which is never waited for longer than a limit. Any failure of it is a {@link CommandException}. */
final class ChildProcess implements AutoCloseable {
    private static final int GRACE_SECONDS = 5;

    private final String command;
    private final int limitSeconds;
    private final Process process;
    private final PrintStream stdin;
    private final BufferedReader stdout;
    private final Future<List<String>> stderr;
    private final Thread onExit;

    ChildProcess(List<String> words, int limitSeconds) {
        this.command = String.join(" ", words);
        this.limitSeconds = limitSeconds;
        try {
            this.process = new ProcessBuilder(words).start();
        } catch (IOException e) {
            throw new CommandException("cannot start " + words.get(0) + "; is it installed and on the PATH?");
        }
        this.stdin = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
        this.stdout = process.inputReader();
        this.stderr = inBackground(process.errorReader().lines()::toList);
        // mpirun takes its ranks with it when it is terminated, but not when it is killed.
        this.onExit = new Thread(process::destroy);
        Runtime.getRuntime().addShutdownHook(onExit);
    }

    /** Runs a program to its end, and returns its standard output. */
    static List<String> output(List<String> words, int limitSeconds) {
        try (ChildProcess child = new ChildProcess(words, limitSeconds)) {
            List<String> lines = child.await(inBackground(child.stdout.lines()::toList));
            if (child.await(child.process.onExit()).exitValue() != 0) {
                throw child.failure();
            }
            return lines;
        }
    }

    void tell(String line) {
        stdin.println(line);
    }

    /** The rest of the next line of output that begins so. */
    String awaitLine(String start) {
        Stream<String> matching = stdout.lines().filter(line -> line.startsWith(start));
        return await(inBackground(matching::findFirst))
                .orElseThrow(this::failure)
                .substring(start.length());
    }

    /** Ends the program's input, and if that is not enough, the program. */
    @Override
    public void close() {
        stdin.close();
        if (!endsSoon()) {
            process.destroy();
            endsSoon();
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
        Runtime.getRuntime().removeShutdownHook(onExit);
    }

    private boolean endsSoon() {
        try {
            return process.waitFor(GRACE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** With the first line that says something: Open MPI frames its messages with dashes. */
    private CommandException failure() {
        String cause = await(stderr).stream()
                .filter(line -> line.chars().anyMatch(Character::isLetter))
                .findFirst()
                .orElse("exit status " + await(process.onExit()).exitValue());
        return new CommandException(cause + " (from: " + command + ")");
    }

    private <T> T await(Future<T> result) {
        try {
            return result.get(limitSeconds, TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            throw new CommandException("no answer after " + limitSeconds + " s (see --timeout): " + command);
        } catch (ExecutionException e) {
            throw new UncheckedIOException(new IOException("cannot read from " + command, e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommandException("interrupted");
        }
    }

    private static <T> Future<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            thread.start();
        });
    }
}

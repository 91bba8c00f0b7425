package io.rondo.jobs;

import java.util.List;

/** How a job ended. Every failed assertion shows the command and both streams. */
public record JobResult(String command, int status, String stdout, String stderr) {
    private static final int SHOWN_CHARACTERS = 8000;
    private static final String JVM_CRASH = "A fatal error has been detected by the Java Runtime Environment";

    public List<String> stdoutLines() {
        return stdout.lines().toList();
    }

    public JobResult assertSuccess() {
        return assertStatus(0);
    }

    public JobResult assertStatus(int expected) {
        return check(status == expected, "exit status " + expected);
    }

    /** The job failed without crashing a JVM, and stderr holds each of these fragments. */
    public JobResult assertFailure(String... fragments) {
        check(status != 0, "a non-zero exit status");
        check(!stdout.contains(JVM_CRASH) && !stderr.contains(JVM_CRASH), "no JVM crash");
        for (String fragment : fragments) {
            check(stderr.contains(fragment), "\"" + fragment + "\" on stderr");
        }
        return this;
    }

    /** Nothing was written to stderr, not even a warning. */
    public JobResult assertQuiet() {
        return check(stderr.isEmpty(), "nothing on stderr");
    }

    @Override
    public String toString() {
        return "$ %s%n--- exit status %d%n--- stdout%n%s--- stderr%n%s"
                .formatted(command, status, abridged(stdout), abridged(stderr));
    }

    private JobResult check(boolean holds, String expectation) {
        if (!holds) {
            throw new AssertionError("Expected " + expectation + "\n" + this);
        }
        return this;
    }

    private static String abridged(String text) {
        int half = SHOWN_CHARACTERS / 2;
        return text.length() <= SHOWN_CHARACTERS
                ? text
                : text.substring(0, half) + "\n[...]\n" + text.substring(text.length() - half);
    }
}

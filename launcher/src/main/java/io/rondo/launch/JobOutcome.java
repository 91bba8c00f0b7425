package io.rondo.launch;

/**
 * How a job ended.
 *
 * @param status 0 if every rank succeeded, otherwise that of the first failure
 * @param cause what to tell the user; empty if there is nothing to tell
 */
public record JobOutcome(int status, String cause) {
    static final JobOutcome SILENT = new JobOutcome(0, "");
}

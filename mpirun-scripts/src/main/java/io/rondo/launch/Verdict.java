package io.rondo.launch;

import java.time.Duration;

/**
 * How a job is to end.
 *
 * @param cause what to tell the user; empty if there is nothing to tell
 * @param grace how long the remaining ranks get to end by themselves
 */
record Verdict(int status, String cause, Duration grace) {
    static final Verdict SILENT = new Verdict(0, "", Duration.ZERO);

    Verdict(int status, String cause) {
        this(status, cause, Duration.ZERO);
    }
}

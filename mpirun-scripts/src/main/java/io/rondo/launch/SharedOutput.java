package io.rondo.launch;

import io.rondo.launch.JobMonitor.Outcome;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The launcher's stdout or stderr, which all ranks share. No line of it holds the text of two. */
final class SharedOutput {
    /** What a shell reports for a command whose reader went away. */
    private static final int BROKEN_PIPE = 141;

    private final OutputStream out;
    private final JobMonitor monitor;
    private @Nullable Object midLine;

    SharedOutput(OutputStream out, JobMonitor monitor) {
        this.out = out;
        this.monitor = monitor;
    }

    /** Writes the first {@code count} bytes. If that fails, the job ends, as a single process would. */
    synchronized void write(Object writer, byte[] bytes, int count) {
        try {
            if (midLine != null && !midLine.equals(writer)) {
                out.write('\n');
            }
            out.write(bytes, 0, count);
            midLine = bytes[count - 1] == '\n' ? null : writer;
        } catch (IOException e) {
            monitor.decide(new Outcome(BROKEN_PIPE, "cannot write the output: " + e.getMessage()));
        }
    }
}

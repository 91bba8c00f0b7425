package io.rondo.launch;

import java.io.BufferedOutputStream;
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
        this.out = new BufferedOutputStream(out);
        this.monitor = monitor;
    }

    /** Writes the first {@code count} bytes, with the tag before each line. If that fails, the job ends, as a single process would. */
    synchronized void write(Object writer, byte[] tag, byte[] bytes, int count) {
        try {
            boolean continuesLine = writer.equals(midLine);
            if (midLine != null && !continuesLine) {
                out.write('\n');
            }
            if (!continuesLine) {
                out.write(tag);
            }
            int start = 0;
            for (int end = 1; tag.length > 0 && end < count; end++) {
                if (bytes[end - 1] == '\n') {
                    out.write(bytes, start, end - start);
                    out.write(tag);
                    start = end;
                }
            }
            out.write(bytes, start, count - start);
            out.flush();
            midLine = bytes[count - 1] == '\n' ? null : writer;
        } catch (IOException e) {
            monitor.decide(new JobOutcome(BROKEN_PIPE, "cannot write the output: " + e.getMessage()));
        }
    }
}

package io.rondo.launch;

import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The launcher's stdout or stderr, which all ranks share. No line of it holds the text of two. */
final class Outlet {
    /** What a shell reports for a command whose reader went away. */
    private static final int BROKEN_PIPE = 141;

    private final OutputStream out;
    private final Referee referee;
    private @Nullable Object midLine;

    Outlet(OutputStream out, Referee referee) {
        this.out = out;
        this.referee = referee;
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
            referee.decide(new Verdict(BROKEN_PIPE, "cannot write the output: " + e.getMessage()));
        }
    }
}

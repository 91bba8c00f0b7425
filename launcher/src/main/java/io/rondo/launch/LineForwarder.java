package io.rondo.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Copies one stream of one rank to a shared output, whole lines at a time. */
final class LineForwarder extends Thread {
    private static final int LONGEST_LINE = 16 << 20;
    private static final long PROMPT_MILLIS = 50;
    private static final long SILENCE_MILLIS = 250;

    private final InputStream in;
    private final SharedOutput output;
    private final byte[] tag;
    private final boolean prompts;
    private byte[] held = new byte[8192];
    private int count;
    private volatile boolean reading;
    private volatile boolean heard;

    /** With {@code prompts}, a line on which the rank pauses is shown unfinished, since someone may be asked to type. */
    LineForwarder(InputStream in, SharedOutput output, String tag, boolean prompts) {
        super("rondo-launcher-output");
        this.in = in;
        this.output = output;
        this.tag = tag.getBytes(US_ASCII);
        this.prompts = prompts;
        setDaemon(true);
    }

    @Override
    public void run() {
        try (in) {
            for (int known = 0; fill(); known = count) {
                forward(wholeLines(known));
                if (count == LONGEST_LINE || (count > 0 && prompts && pauses())) {
                    forward(count);
                }
            }
        } catch (IOException | InterruptedException e) {
            // The stream has ended, and the rank's exit status tells why.
        }
        forward(count);
    }

    /**
     * Waits, once the rank has exited, until its output is through. That takes as long as our own reader likes, but a
     * silent stream is given up: a process that the rank left running may hold it open for ever.
     */
    void drain() throws InterruptedException {
        do {
            heard = false;
            join(SILENCE_MILLIS);
        } while (isAlive() && (heard || !reading));
    }

    private boolean fill() throws IOException {
        if (count == held.length) {
            held = Arrays.copyOf(held, 2 * count);
        }
        reading = true;
        int read = in.read(held, count, held.length - count);
        heard = true;
        reading = false;
        count += Math.max(read, 0);
        return read >= 0;
    }

    /** How many bytes make whole lines, given that the first {@code known} hold no line break. */
    private int wholeLines(int known) {
        int end = count;
        while (end > known && held[end - 1] != '\n') {
            end--;
        }
        return end > known ? end : 0;
    }

    private boolean pauses() throws IOException, InterruptedException {
        if (in.available() == 0) {
            sleep(PROMPT_MILLIS);
        }
        return in.available() == 0;
    }

    private void forward(int bytes) {
        if (bytes > 0) {
            output.write(this, tag, held, bytes);
            count -= bytes;
            System.arraycopy(held, bytes, held, 0, count);
        }
    }
}

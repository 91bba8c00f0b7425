package io.rondo.bootstrap;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Turns a stream of bytes, cut anywhere, into PMI-1 messages. */
public final class PmiParser {
    /** Launchers hold a line to this length, with its line break. */
    public static final int MAX_LINE = 1024;

    private final StringBuilder line = new StringBuilder();
    private final Queue<PmiMessage> messages = new ArrayDeque<>();

    /** Takes the first {@code count} bytes. A malformed line is an error, after which the stream is useless. */
    public void feed(byte[] bytes, int count) {
        for (int i = 0; i < count; i++) {
            if (bytes[i] == '\n') {
                messages.add(PmiMessage.parse(line.toString()));
                line.setLength(0);
            } else if (line.append((char) (bytes[i] & 0xff)).length() >= MAX_LINE) {
                throw PmiMessage.malformed("is too long", line.toString());
            }
        }
    }

    /** The oldest whole message not yet taken. */
    public @Nullable PmiMessage next() {
        return messages.poll();
    }
}

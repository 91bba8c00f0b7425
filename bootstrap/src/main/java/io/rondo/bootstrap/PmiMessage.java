package io.rondo.bootstrap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** One line of PMI-1: {@code cmd=NAME}, then {@code key=value} fields, with spaces between them. */
public final class PmiMessage {
    private static final int QUOTED_CHARACTERS = 100;

    private final Map<String, String> fields = new LinkedHashMap<>();

    private PmiMessage() {}

    public static PmiMessage of(String command) {
        return new PmiMessage().with("cmd", command);
    }

    /** Words without {@code =} are skipped: Slurm puts free text into its error replies. */
    private static PmiMessage parse(String line) {
        PmiMessage message = new PmiMessage();
        for (String word : line.split(" ", -1)) {
            int equals = word.indexOf('=');
            if (equals > 0) {
                message.fields.putIfAbsent(word.substring(0, equals), word.substring(equals + 1));
            }
        }
        if (!message.has("cmd")) {
            throw malformed("has no cmd", line);
        }
        return message;
    }

    /** Adds a field, whose value must hold no space or line break. */
    public PmiMessage with(String key, Object value) {
        fields.put(key, value.toString());
        return this;
    }

    public String command() {
        return text("cmd");
    }

    boolean has(String key) {
        return fields.containsKey(key);
    }

    public String text(String key) {
        String value = fields.get(key);
        if (value == null) {
            throw malformed("has no " + key, toString());
        }
        return value;
    }

    public int number(String key) {
        try {
            return Integer.parseInt(text(key));
        } catch (NumberFormatException e) {
            throw malformed("has no number as " + key, toString());
        }
    }

    /** The line as it is sent. */
    public byte[] bytes() {
        return toString().concat("\n").getBytes(ISO_8859_1);
    }

    @Override
    public String toString() {
        StringJoiner line = new StringJoiner(" ");
        for (Map.Entry<String, String> field : fields.entrySet()) {
            line.add(field.getKey() + "=" + field.getValue());
        }
        return line.toString();
    }

    /** The error for a well-formed message that makes no sense where it came. */
    public RondoException unexpected() {
        return malformed("was not expected", toString());
    }

    private static RondoException malformed(String fault, String line) {
        String quoted = line.substring(0, Math.min(line.length(), QUOTED_CHARACTERS));
        return ErrorClass.OTHER.error("a PMI message %s: \"%s\"", fault, quoted.replaceAll("[^ -~]", "?"));
    }

    /** Turns a stream of bytes, cut anywhere, into PMI-1 messages. */
    public static final class Parser {
        /** Launchers hold a line to this length, with its line break. */
        public static final int MAX_LINE = 1024;

        private final StringBuilder line = new StringBuilder();
        private final Queue<PmiMessage> messages = new ArrayDeque<>();

        /** Takes the first {@code count} bytes. A malformed line is an error, after which the stream is useless. */
        public void feed(byte[] bytes, int count) {
            for (int i = 0; i < count; i++) {
                if (bytes[i] == '\n') {
                    messages.add(parse(line.toString()));
                    line.setLength(0);
                } else if (line.append((char) (bytes[i] & 0xff)).length() >= MAX_LINE) {
                    throw malformed("is too long", line.toString());
                }
            }
        }

        /** The oldest whole message not yet taken. */
        public @Nullable PmiMessage next() {
            return messages.poll();
        }
    }
}

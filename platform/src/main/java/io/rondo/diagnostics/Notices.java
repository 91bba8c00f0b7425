package io.rondo.diagnostics;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one rank tells its user without failing, such as a fallback that it took. */
public final class Notices {
    private final String prefix;
    private final @Nullable Consumer<String> output;
    private final Set<String> said = ConcurrentHashMap.newKeySet();

    /** Without an output they go to {@code System.err}. */
    public Notices(int rank, @Nullable Consumer<String> output) {
        this.prefix = "rondo: rank " + rank + ": ";
        this.output = output;
    }

    /** Prints the text in one piece, so that ranks do not interleave. */
    public void say(String text) {
        if (output == null) {
            System.err.println(line(text));
        } else {
            output.accept(line(text));
        }
    }

    /** The text as {@link #say} would print it. */
    public String line(String text) {
        return prefix + text;
    }

    /** Prints the text unless something was already said on this topic. */
    public void sayOnce(String topic, String text) {
        if (said.add(topic)) {
            say(text);
        }
    }
}

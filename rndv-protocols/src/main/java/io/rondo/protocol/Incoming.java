package io.rondo.protocol;

import io.rondo.progress.Operation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An operation that looks for a message. Once it is done, source, tag and size are those of the message it found. */
public abstract class Incoming extends Operation {
    private @Nullable Context context;
    private int source;
    private int tag;
    private long bytes;
    private boolean cancelled;

    Incoming() {}

    /** The sender's rank in the context. */
    public final int source() {
        return source;
    }

    public final int tag() {
        return tag;
    }

    public final long bytes() {
        return bytes;
    }

    @Override
    public final boolean isCancelled() {
        return cancelled;
    }

    @SuppressWarnings("ReferenceEquality") // Skips a collector's barrier, as Memory does.
    final void lookFor(Context in, int wantedSource, int wantedTag) {
        restart();
        if (context != in) {
            context = in;
        }
        cancelled = false;
        found(wantedSource, wantedTag, 0);
    }

    final void found(int actualSource, int actualTag, long size) {
        source = actualSource;
        tag = actualTag;
        bytes = size;
    }

    final void completeCancelled() {
        cancelled = true;
        complete();
    }

    final Context context() {
        return Objects.requireNonNull(context);
    }

    final String wanted() {
        return Words.wanted(context(), source, tag);
    }
}

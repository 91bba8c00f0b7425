package io.rondo.dynamic;

import io.rondo.progress.ProgressEngine;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How the root of an accept, a connect or a spawn swaps tables with the other root. It finds that one at the first swap,
 * when its group is listening, so that a bad argument fails the call on all ranks.
 */
public final class Meeting implements UnaryOperator<int[]>, AutoCloseable {
    private final ProgressEngine progress;
    private final String call;
    private final Supplier<Handshake> finder;
    private @Nullable Handshake handshake;

    Meeting(ProgressEngine progress, String call, Supplier<Handshake> finder) {
        this.progress = progress;
        this.call = call;
        this.finder = finder;
    }

    @Override
    public int[] apply(int[] ours) {
        Handshake found = handshake != null ? handshake : finder.get();
        handshake = found;
        return BlockingCall.run(progress, call, "the ranks of the other group", () -> found.swap(ours));
    }

    @Override
    public void close() {
        if (handshake != null) {
            handshake.close();
        }
    }
}

package io.rondo.transport.cudaipc;

import io.rondo.transport.Completion;
import org.jspecify.annotations.Nullable;

/** One copy, from its start to its end. Its {@link Engine} reuses it. */
final class Transfer {
    /** One side of the copy. */
    static final class End {
        final Key key = new Key();

        /** Null for this rank's own memory. */
        @Nullable
        Mapping mapping;

        long address;
    }

    final Engine engine;
    final End from = new End();
    final End to = new End();
    long bytes;

    /** Null for a copy that we run for another rank. */
    @Nullable
    Completion done;

    /** Of the launch that runs it here. */
    long ticket;

    Transfer(Engine engine) {
        this.engine = engine;
    }
}

package io.rondo.bench;

import io.rondo.runtime.Rank;
import java.util.function.Function;
import mpi.Internal;

/** The one way in which the benchmarks and tools look below package {@code mpi}. */
public final class RankAccess {
    private RankAccess() {}

    /** Hands this process's rank to a reader, under the lock that guards it. */
    public static <T> T inside(Function<Rank, T> reader) {
        Rank rank = Internal.rank();
        rank.p2p.progress.enter();
        try {
            return reader.apply(rank);
        } finally {
            rank.p2p.progress.exit();
        }
    }
}

package io.rondo.protocol;

import io.rondo.match.Wildcards;

/** Phrases that reports and errors share. */
final class Words {
    private Words() {}

    /** A rank as its communicator numbers it, and as the world does if that differs. */
    static String rank(int rank, int worldRank) {
        return "rank " + rank + (rank == worldRank ? "" : " (world rank " + worldRank + ")");
    }

    /** What a receive or a probe accepts. */
    static String wanted(Context context, int source, int tag) {
        return "from " + (source == Wildcards.ANY ? "any source" : rank(source, context.peer(source))) + " with "
                + (tag == Wildcards.ANY ? "any tag" : "tag " + tag);
    }
}

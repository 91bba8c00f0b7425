package io.rondo.collective.node;

import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The two boards that one communicator may have on this node. */
public final class Boards implements AutoCloseable {
    /** Every rank must get a few bytes of a small post. */
    private static final int MOST_RANKS = 512;

    private final int[] members;
    private final boolean usable;
    private final CollectiveSegment small;
    private final CollectiveSegment large;

    /** Describes the boards. Nothing is sent or mapped yet. */
    public Boards(BoardSupply supply, Context context) {
        PointToPoint p2p = supply.p2p;
        members = IntStream.range(0, context.size())
                .filter(peer -> p2p.processes().isLocal(context.peer(peer)))
                .toArray();
        usable = members.length > 1
                && members.length <= MOST_RANKS
                && Arrays.stream(members)
                        .allMatch(peer -> peer == context.rank() || p2p.sharesMemoryWith(context.peer(peer)));
        small = new CollectiveSegment(supply, supply.small, context, members);
        large = new CollectiveSegment(supply, supply.large, context, members);
    }

    /** Whether the communicator has several ranks on this node, and they may share memory. */
    public boolean areUsable() {
        return usable;
    }

    /** Whether exactly these ranks of the communicator, in this order, can meet on the boards. */
    public boolean serves(int[] ranks) {
        return usable && Arrays.equals(ranks, members);
    }

    /** The board for a call in which a rank posts so many bytes. */
    public CollectiveSegment forPosting(long bytes) {
        return bytes <= BoardSupply.SMALL_SLOT_BYTES ? small : large;
    }

    /** How many of the two are known to be open, or refused. */
    public int settled() {
        return (small.state() == Answer.NOT_YET ? 0 : 1) + (large.state() == Answer.NOT_YET ? 0 : 1);
    }

    @Override
    public void close() {
        small.close();
        large.close();
    }
}

package io.rondo.protocol;

import io.rondo.match.Wildcards;
import io.rondo.network.ForeignProcesses.Claim;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A space in which messages match only each other, as one rank sees it; a communicator has several.
 *
 * <p>Each rank chooses its own number for a context and tells the others, who put that number on what they send to it. So
 * ranks never have to agree on a free number, however many threads create communicators at once.
 */
public final class Context {
    /** Of the rank that this context belongs to. */
    public final ImmediatePath immediate;

    final int id;
    public final int rank;
    final int[] peers;
    final int[] peerIds;
    final int offset;

    /** On the numbers of the peers that are of other jobs. */
    private final List<Claim> claims;

    /** See {@link #another} and {@link #withOffset}. */
    Context(ImmediatePath immediate, int id, int rank, int[] peers, int[] peerIds, int offset, List<Claim> claims) {
        this.claims = claims;
        this.immediate = immediate;
        this.id = id;
        this.rank = rank;
        this.peers = peers;
        this.peerIds = peerIds;
        this.offset = offset;
    }

    /**
     * Describes another context of the same rank. The arrays are kept, not copied.
     *
     * @param ownId our own number for it
     * @param ownRank the source that our messages show to their receivers
     * @param worldRanks of each rank that can be addressed: on an intercommunicator, the remote group
     * @param ids the number that each of those chose
     */
    public Context another(int ownId, int ownRank, int[] worldRanks, int[] ids) {
        return new Context(immediate, ownId, ownRank, worldRanks, ids, 0, List.of());
    }

    /** This context, for peers of which some are of other jobs. */
    public Context claiming(List<Claim> foreign) {
        return new Context(immediate, id, rank, peers, peerIds, offset, foreign);
    }

    /** The same ranks in a separate space, numbered {@code distance} higher by everyone. */
    public Context withOffset(int distance) {
        return new Context(immediate, id, rank, peers, peerIds, offset + distance, claims);
    }

    public int id() {
        return id + offset;
    }

    /** How many ranks can be addressed. */
    public int size() {
        return peers.length;
    }

    /** The world rank of a rank of this context. */
    public int peer(int target) {
        return peers[target];
    }

    /** The number by which a rank of this context knows it. */
    public int idAt(int target) {
        return peerIds[target] + offset;
    }

    /** Whether a rank is one of some world ranks; for the wildcard, whether all other ranks are. */
    boolean isAmong(int target, BitSet worldRanks) {
        return target != Wildcards.ANY
                ? worldRanks.get(peer(target))
                : size() > 1 && IntStream.range(0, size()).allMatch(each -> each == rank || worldRanks.get(peer(each)));
    }

    /** A rank of this context, in words. */
    String describe(int target) {
        return describe(target, peers[target]);
    }

    /** A rank as its communicator numbers it, and as the world does if that differs. */
    static String describe(int rank, int worldRank) {
        return "rank " + rank + (rank == worldRank ? "" : " (world rank " + worldRank + ")");
    }
}

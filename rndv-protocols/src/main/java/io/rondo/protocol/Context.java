package io.rondo.protocol;

/**
 * A space in which messages match only each other, as one rank sees it; a communicator has several.
 *
 * <p>Each rank chooses its own number for a context and tells the others, who put that number on what they send to it. So
 * ranks never have to agree on a free number, however many threads create communicators at once.
 */
public final class Context {
    final int id;
    final int rank;
    final int[] peers;
    final int[] peerIds;
    final int offset;

    /**
     * Describes a context. The arrays are kept, not copied.
     *
     * @param id our own number for it
     * @param rank the source that our messages show to their receivers
     * @param peers the world rank of each rank that can be addressed: on an intercommunicator, the remote group
     * @param peerIds the number that each of those chose
     */
    public Context(int id, int rank, int[] peers, int[] peerIds) {
        this(id, rank, peers, peerIds, 0);
    }

    private Context(int id, int rank, int[] peers, int[] peerIds, int offset) {
        this.id = id;
        this.rank = rank;
        this.peers = peers;
        this.peerIds = peerIds;
        this.offset = offset;
    }

    /** The same ranks in a separate space, numbered {@code distance} higher by everyone. */
    public Context withOffset(int distance) {
        return new Context(id, rank, peers, peerIds, offset + distance);
    }

    public int id() {
        return id + offset;
    }

    public int rank() {
        return rank;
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

    /** A rank of this context, in words. */
    String describe(int target) {
        return describe(target, peers[target]);
    }

    /** A rank as its communicator numbers it, and as the world does if that differs. */
    static String describe(int rank, int worldRank) {
        return "rank " + rank + (rank == worldRank ? "" : " (world rank " + worldRank + ")");
    }
}

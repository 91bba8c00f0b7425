package io.rondo.comm;

/** One rank's part of a graph topology: the edges that end at it, and those that start from it. */
public record DistributedGraph(Edges in, Edges out, boolean weighted) implements Topology {
    @Override
    public int[] sources(int rank) {
        return in.ranks();
    }

    @Override
    public int[] destinations(int rank) {
        return out.ranks();
    }
}

package io.rondo.comm;

import io.rondo.diagnostics.ErrorClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One rank's part of a graph topology: the edges that end at it, and those that start from it. */
public record DistributedGraph(Edges in, Edges out, boolean weighted) implements Topology {

    /** A rank learns of an edge as its direction, its far end and its weight. */
    private static final int WIDTH = 3;

    private static final int IN = 0;
    private static final int OUT = 1;

    /**
     * Sends each edge, from whichever rank named it, to the two ranks that it joins. {@code degrees[i]} edges start at
     * {@code sources[i]}, and end at the next destinations.
     */
    public static DistributedGraph assemble(
            Communicator among, int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights) {
        int size = among.local().size();
        Edges ends = new Edges(Arrays.copyOf(destinations, countEdges(sources, degrees, destinations)), weights, size);
        List<IntStream.Builder> byRank = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            byRank.add(IntStream.builder());
        }
        int edge = 0;
        for (int i = 0; i < sources.length; i++) {
            Edges.checkNode(sources[i], size);
            for (int end = edge + degrees[i]; edge < end; edge++) {
                byRank.get(sources[i]).add(OUT).add(ends.ranks[edge]).add(ends.weights[edge]);
                byRank.get(ends.ranks[edge]).add(IN).add(sources[i]).add(ends.weights[edge]);
            }
        }
        int[] table = new IntExchange(among, "createDistGraph")
                .allToAll(byRank.stream().map(rows -> rows.build().toArray()).toList());
        return new DistributedGraph(select(table, IN, size), select(table, OUT, size), weights != null);
    }

    @Override
    public int[] sources(int rank) {
        return in.ranks.clone();
    }

    @Override
    public int[] destinations(int rank) {
        return out.ranks.clone();
    }

    private static int countEdges(int[] sources, int[] degrees, int[] destinations) {
        if (degrees.length < sources.length) {
            throw ErrorClass.ARG.error("%d sources have only %d degrees", sources.length, degrees.length);
        }
        long edges = 0;
        for (int i = 0; i < sources.length; i++) {
            edges += degrees[i];
            if (degrees[i] < 0 || edges > destinations.length) {
                throw ErrorClass.ARG.error(
                        "the degrees %s do not fit %d destinations", Arrays.toString(degrees), destinations.length);
            }
        }
        return (int) edges;
    }

    private static Edges select(int[] table, int direction, int size) {
        int[] rows = IntStream.range(0, table.length / WIDTH)
                .filter(row -> table[row * WIDTH] == direction)
                .toArray();
        return new Edges(
                IntExchange.pick(IntExchange.column(table, WIDTH, 1), rows),
                IntExchange.pick(IntExchange.column(table, WIDTH, 2), rows),
                size);
    }

    /** The far ends and the weights of some edges of a distributed graph. Nobody may change the arrays. */
    public static final class Edges {
        public final int[] ranks;
        public final int[] weights;

        /**
         * Checks and copies edges among {@code size} ranks.
         *
         * @param weights null to give each edge the weight 1
         */
        public Edges(int[] ranks, int @Nullable [] weights, int size) {
            if (weights != null && weights.length < ranks.length) {
                throw ErrorClass.ARG.error("%d edges have only %d weights", ranks.length, weights.length);
            }
            this.ranks = ranks.clone();
            this.weights = new int[ranks.length];
            Arrays.setAll(this.weights, edge -> weights == null ? 1 : weights[edge]);
            for (int edge = 0; edge < ranks.length; edge++) {
                checkNode(ranks[edge], size);
                if (this.weights[edge] < 0) {
                    throw ErrorClass.ARG.error("edge %d has the negative weight %d", edge, this.weights[edge]);
                }
            }
        }

        static void checkNode(int rank, int size) {
            if (rank < 0 || rank >= size) {
                throw ErrorClass.ARG.error("an edge touches rank %d of a communicator of %d", rank, size);
            }
        }
    }
}

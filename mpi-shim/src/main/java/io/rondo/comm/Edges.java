package io.rondo.comm;

import io.rondo.diagnostics.ErrorClass;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The far ends and the weights of some edges of a distributed graph. Immutable. */
public final class Edges {
    private final int[] ranks;
    private final int[] weights;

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
            if (weight(edge) < 0) {
                throw ErrorClass.ARG.error("edge %d has the negative weight %d", edge, weight(edge));
            }
        }
    }

    public int count() {
        return ranks.length;
    }

    public int rank(int edge) {
        return ranks[edge];
    }

    public int weight(int edge) {
        return weights[edge];
    }

    int[] ranks() {
        return ranks.clone();
    }

    static void checkNode(int rank, int size) {
        if (rank < 0 || rank >= size) {
            throw ErrorClass.ARG.error("an edge touches rank %d of a communicator of %d", rank, size);
        }
    }
}

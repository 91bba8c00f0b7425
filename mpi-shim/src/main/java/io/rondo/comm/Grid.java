package io.rondo.comm;

import io.rondo.diagnostics.ErrorClass;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A Cartesian topology. Ranks run through it in row-major order. */
public final class Grid implements Topology {
    // Nobody may change the arrays.
    public final int[] lengths;
    public final boolean[] periodic;
    public final int size;

    /** Describes a grid that must fit into {@code available} ranks. */
    public Grid(int[] lengths, boolean[] periodic, int available) {
        if (periodic.length < lengths.length) {
            throw ErrorClass.ARG.error("%d dimensions have only %d periods", lengths.length, periodic.length);
        }
        this.lengths = lengths.clone();
        this.periodic = Arrays.copyOf(periodic, lengths.length);
        long cells = 1;
        for (int length : lengths) {
            if (length <= 0) {
                throw ErrorClass.DIMS.error("the dimensions %s are not all positive", Arrays.toString(lengths));
            }
            cells *= length;
            if (cells > available) {
                throw ErrorClass.ARG.error(
                        "a grid of %s needs more than %d ranks", Arrays.toString(lengths), available);
            }
        }
        size = (int) cells;
    }

    @Override
    public String toString() {
        return "dims " + Arrays.toString(lengths) + ", periods " + Arrays.toString(periodic);
    }

    public int[] coordinatesOf(int rank) {
        if (rank < 0 || rank >= size) {
            throw ErrorClass.RANK.error("there is no rank %d in a grid of %d", rank, size);
        }
        int[] coordinates = new int[lengths.length];
        int rest = rank;
        for (int d = lengths.length - 1; d >= 0; d--) {
            coordinates[d] = rest % lengths[d];
            rest /= lengths[d];
        }
        return coordinates;
    }

    /** The rank at a place. Periodic coordinates wrap around. */
    public int rankAt(int[] coordinates) {
        if (coordinates.length < lengths.length) {
            throw ErrorClass.ARG.error("%d dimensions have only %d coordinates", lengths.length, coordinates.length);
        }
        int rank = 0;
        for (int d = 0; d < lengths.length; d++) {
            if (isOutside(d, coordinates[d])) {
                throw ErrorClass.ARG.error(
                        "coordinate %d lies outside dimension %d, of length %d", coordinates[d], d, lengths[d]);
            }
            rank = rank * lengths[d] + Math.floorMod(coordinates[d], lengths[d]);
        }
        return rank;
    }

    /** The rank some steps away from another along one dimension, or {@link #NOBODY}. */
    public int shifted(int rank, int dimension, long steps) {
        if (dimension < 0 || dimension >= lengths.length) {
            throw ErrorClass.DIMS.error("there is no direction %d in %d dimensions", dimension, lengths.length);
        }
        int[] coordinates = coordinatesOf(rank);
        long moved = coordinates[dimension] + steps;
        if (isOutside(dimension, moved)) {
            return NOBODY;
        }
        coordinates[dimension] = Math.floorMod(moved, lengths[dimension]);
        return rankAt(coordinates);
    }

    @Override
    public int[] sources(int rank) {
        return IntStream.range(0, 2 * lengths.length)
                .map(side -> shifted(rank, side / 2, side % 2 == 0 ? -1 : 1))
                .toArray();
    }

    /** The grid that is left when only some dimensions are kept. */
    Grid keep(boolean[] kept) {
        if (kept.length < lengths.length) {
            throw ErrorClass.ARG.error("%d dimensions have only %d flags", lengths.length, kept.length);
        }
        int[] remaining =
                IntStream.range(0, lengths.length).filter(d -> kept[d]).toArray();
        boolean[] periods = new boolean[remaining.length];
        for (int d = 0; d < remaining.length; d++) {
            periods[d] = periodic[remaining[d]];
        }
        return new Grid(IntExchange.pick(lengths, remaining), periods, size);
    }

    /** The lowest rank that differs from this one only in the kept dimensions. */
    int cornerOf(int rank, boolean[] kept) {
        int[] coordinates = coordinatesOf(rank);
        Arrays.setAll(coordinates, d -> kept[d] ? 0 : coordinates[d]);
        return rankAt(coordinates);
    }

    private boolean isOutside(int dimension, long coordinate) {
        return !periodic[dimension] && (coordinate < 0 || coordinate >= lengths[dimension]);
    }
}

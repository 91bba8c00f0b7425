package mpi;

import io.rondo.comm.Grid;
import java.util.Arrays;

/** The shape of a grid and the caller's place in it; see {@link CartComm#getTopo}. */
public final class CartParms {
    private final Grid grid;
    private final int[] coordinates;

    CartParms(Grid grid, int rank) {
        this.grid = grid;
        coordinates = grid.coordinatesOf(rank);
    }

    /** The number of dimensions. */
    public int getDimCount() {
        return grid.lengths.length;
    }

    /** The length of dimension {@code i}. */
    public int getDim(int i) {
        return grid.lengths[i];
    }

    /** Whether dimension {@code i} wraps around. */
    public boolean getPeriod(int i) {
        return grid.periodic[i];
    }

    /** The caller's coordinate in dimension {@code i}. */
    public int getCoord(int i) {
        return coordinates[i];
    }

    @Override
    public String toString() {
        return "CartParms[" + grid + ", coords " + Arrays.toString(coordinates) + "]";
    }
}

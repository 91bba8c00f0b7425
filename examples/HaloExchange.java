import mpi.CartComm;
import mpi.Datatype;
import mpi.MPI;
import mpi.ShiftParms;

/** Each rank of a periodic grid holds a tile, and fills its border from its neighbours: topologies and datatypes. */
public final class HaloExchange {
    private static final int N = 64;

    /** A tile is stored by rows, with one more cell on every side. */
    private static final int WIDTH = N + 2;

    private HaloExchange() {}

    public static void main(String[] args) {
        MPI.Init(args);
        int[] shape = new int[2];
        CartComm.createDims(MPI.COMM_WORLD.getSize(), shape);
        CartComm grid = MPI.COMM_WORLD.createCart(shape, new boolean[] {true, true}, false);
        int[] place = grid.getCoords(grid.getRank());

        double[] tile = new double[WIDTH * WIDTH];
        for (int row = 1; row <= N; row++) {
            for (int column = 1; column <= N; column++) {
                tile[row * WIDTH + column] = valueAt(shape, place, row, column);
            }
        }

        // Whole rows go second, so that they carry the corners that the columns brought.
        exchange(grid, 1, tile, Datatype.createVector(WIDTH, 1, WIDTH, MPI.DOUBLE), 1);
        exchange(grid, 0, tile, Datatype.createContiguous(WIDTH, MPI.DOUBLE), WIDTH);

        for (int cell = 0; cell < tile.length; cell++) {
            if (tile[cell] != valueAt(shape, place, cell / WIDTH, cell % WIDTH)) {
                throw new AssertionError("cell " + cell + " holds " + tile[cell]);
            }
        }
        if (grid.getRank() == 0) {
            System.out.println("Every halo of the " + shape[0] + " x " + shape[1] + " grid is right");
        }
        MPI.Finalize();
    }

    /** Swaps the outermost lines with both neighbours in one dimension. Lines lie {@code step} cells apart. */
    private static void exchange(CartComm grid, int dimension, double[] tile, Datatype line, int step) {
        line.commit();
        ShiftParms neighbours = grid.shift(dimension, 1);
        int before = neighbours.getRankSource();
        int after = neighbours.getRankDest();
        grid.sendRecv(MPI.slice(tile, N * step), 1, line, after, 0, tile, 1, line, before, 0);
        grid.sendRecv(MPI.slice(tile, step), 1, line, before, 1, MPI.slice(tile, (N + 1) * step), 1, line, after, 1);
        line.free();
    }

    /** A number that tells a cell from all others of the whole grid. */
    private static double valueAt(int[] shape, int[] place, int row, int column) {
        int globalRow = Math.floorMod(place[0] * N + row - 1, shape[0] * N);
        return (double) globalRow * shape[1] * N + Math.floorMod(place[1] * N + column - 1, shape[1] * N);
    }
}

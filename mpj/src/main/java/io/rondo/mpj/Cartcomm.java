package io.rondo.mpj;

/** A communicator whose ranks form a grid, in row-major order. */
public final class Cartcomm extends Intracomm {
    private final mpi.CartComm grid;

    Cartcomm(mpi.CartComm grid) {
        super(grid);
        this.grid = grid;
    }

    @Override
    public Object clone() throws MPIException {
        return new Cartcomm(grid.dup());
    }

    @Override
    public int Topo_test() throws MPIException {
        return MPI.CART;
    }

    /** The shape of the grid, and the caller's place in it. */
    public CartParms Get() throws MPIException {
        mpi.CartParms shape = grid.getTopo();
        CartParms parms = new CartParms();
        parms.coords = Coords(Rank());
        parms.dims = new int[shape.getDimCount()];
        parms.periods = new boolean[shape.getDimCount()];
        for (int d = 0; d < shape.getDimCount(); d++) {
            parms.dims[d] = shape.getDim(d);
            parms.periods[d] = shape.getPeriod(d);
        }
        return parms;
    }

    /** The rank at a place. Coordinates wrap around, in open dimensions too. */
    public int Rank(int[] coords) throws MPIException {
        mpi.CartParms shape = grid.getTopo();
        int[] inside = coords.clone();
        for (int d = 0; d < Math.min(inside.length, shape.getDimCount()); d++) {
            inside[d] = Math.floorMod(inside[d], shape.getDim(d));
        }
        return grid.getRank(inside);
    }

    /** The place of a rank. */
    public int[] Coords(int rank) throws MPIException {
        return grid.getCoords(rank);
    }

    /** The caller's partners when all data moves {@code disp} steps along the dimension {@code direction}. */
    public ShiftParms Shift(int direction, int disp) throws MPIException {
        mpi.ShiftParms partners = grid.shift(direction, disp);
        ShiftParms parms = new ShiftParms();
        parms.rank_source = Math.max(partners.getRankSource(), CoreNumbers.NO_NEIGHBOUR);
        parms.rank_dest = Math.max(partners.getRankDest(), CoreNumbers.NO_NEIGHBOUR);
        return parms;
    }

    /** Cuts the grid into smaller ones that keep the chosen dimensions, and returns the caller's. Collective. */
    public Cartcomm Sub(boolean[] remainDims) throws MPIException {
        return new Cartcomm(grid.sub(remainDims));
    }

    /** The rank that the caller would have in such a grid, or {@link MPI#UNDEFINED}. */
    public int Map(int[] dims, boolean[] periods) throws MPIException {
        return CoreNumbers.fromRank(grid.map(dims, periods));
    }

    /** Replaces the zeros in {@code dims} with lengths as even as possible, longest first, to hold all the nodes. */
    public static void Dims_create(int nodes, int[] dims) throws MPIException {
        mpi.CartComm.createDims(nodes, dims);
    }
}

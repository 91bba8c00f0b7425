package mpi;

import io.rondo.comm.Creation;
import io.rondo.comm.Dimensions;
import io.rondo.comm.Grid;
import java.util.Objects;

/** A communicator whose ranks form a grid, in row-major order. See {@link #createCart}. */
public final class CartComm extends Intracomm {
    CartComm() {}

    static CartComm create(Intracomm from, int[] dims, boolean[] periods) {
        return from.derive(new CartComm(), "createCart", parent -> {
            Grid grid = new Grid(dims, periods, parent.size);
            return Creation.arrange(parent, grid.size, grid);
        });
    }

    /** A communicator with the same members, topology, attributes and hints, whose messages are separate. */
    @Override
    public CartComm dup() throws MPIException {
        return duplicate(new CartComm(), "dup", null, true);
    }

    /** {@link #dup} with other hints. */
    @Override
    public CartComm dupWithInfo(Info info) throws MPIException {
        return duplicate(new CartComm(), "dupWithInfo", Objects.requireNonNull(info), true);
    }

    /** Starts a {@link #dup}. The result can be used once its {@link #getRequest} has been completed. */
    @Override
    public CartComm iDup() throws MPIException {
        return duplicate(new CartComm(), "iDup", null, false);
    }

    /** The same as {@link #dup}. */
    @Override
    public CartComm clone() {
        return dup();
    }

    /** The shape of the grid, and the caller's place in it. */
    public CartParms getTopo() throws MPIException {
        return call("getTopo", session -> new CartParms(grid(), getRank()));
    }

    /** The rank at a place. Coordinates in periodic dimensions wrap around. */
    public int getRank(int[] coords) throws MPIException {
        return call("getRank", session -> grid().rankAt(coords));
    }

    /** The place of a rank. */
    public int[] getCoords(int rank) throws MPIException {
        return call("getCoords", session -> grid().coordinatesOf(rank));
    }

    /** The caller's partners when all data moves {@code disp} steps along the dimension {@code direction}. */
    public ShiftParms shift(int direction, int disp) throws MPIException {
        return call(
                "shift",
                session -> new ShiftParms(
                        grid().shifted(getRank(), direction, -(long) disp),
                        grid().shifted(getRank(), direction, disp)));
    }

    /** Cuts the grid into smaller ones that keep the chosen dimensions, and returns the caller's. Collective. */
    public CartComm sub(boolean[] remainDims) throws MPIException {
        return derive(new CartComm(), "sub", parent -> Creation.subgrid(parent, grid(), remainDims));
    }

    /** The rank that the caller would have in such a grid, or {@link MPI#UNDEFINED} if it would be left out. */
    public int map(int[] dims, boolean[] periods) throws MPIException {
        return call("map", session -> rankAmong(new Grid(dims, periods, getSize()).size));
    }

    /** Replaces the zeros in {@code dims} with lengths as even as possible, longest first, to hold all the nodes. */
    public static void createDims(int nodes, int[] dims) throws MPIException {
        Library.run("createDims", () -> Dimensions.fill(nodes, dims));
    }

    private Grid grid() {
        return topology(Grid.class, "a grid");
    }
}

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import mpi.Comm;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;

/**
 * Advances an array of cells by some steps and saves it. Run it again, on any number of ranks, and it goes on from there: the
 * file holds the cells in their own order, and a view gives each rank its share. The argument names the file.
 */
public final class Checkpoint {
    private static final int BLOCKS = 1000;
    private static final int BLOCK_CELLS = 16;
    private static final int STEPS_PER_RUN = 10;

    /** The file begins with the number of the step. */
    private static final int HEADER_BYTES = Long.BYTES;

    private Checkpoint() {}

    public static void main(String[] args) throws IOException {
        MPI.Init(args);
        Comm world = MPI.COMM_WORLD;
        String name = args.length > 0 ? args[0] : "checkpoint.dat";

        // Blocks are dealt out in turn: this rank has blocks rank, rank + size, and so on.
        int blocks = (BLOCKS - world.getRank() + world.getSize() - 1) / world.getSize();
        long[] cells = new long[blocks * BLOCK_CELLS];
        long[] step = {0};
        if (!restore(world, name, step, cells)) {
            Arrays.setAll(cells, i -> indexOf(world, i));
        }

        long first = step[0];
        for (; step[0] < first + STEPS_PER_RUN; step[0]++) {
            Arrays.setAll(cells, i -> cells[i] + indexOf(world, i));
        }
        for (int i = 0; i < cells.length; i++) {
            if (cells[i] != indexOf(world, i) * (step[0] + 1)) {
                throw new AssertionError("cell " + indexOf(world, i) + " is " + cells[i]);
            }
        }

        save(world, name, step, cells);
        if (world.getRank() == 0) {
            System.out.println("Went from step " + first + " to " + step[0] + " on " + world.getSize() + " ranks");
        }
        MPI.Finalize();
    }

    /** Returns false if there is no checkpoint yet. */
    private static boolean restore(Comm world, String name, long[] step, long[] cells) {
        try (File file = new File(world, name, MPI.MODE_RDONLY)) {
            viewHeader(file);
            file.readAll(step, 1, MPI.LONG);
            viewCells(world, file);
            if (file.readAll(cells, cells.length, MPI.LONG).getCount(MPI.LONG) != cells.length) {
                throw new IllegalStateException(name + " is too short");
            }
            return true;
        } catch (MPIException e) {
            if (e.getErrorClass() != MPI.ERR_NO_SUCH_FILE) {
                throw e;
            }
            return false;
        }
    }

    /** The new checkpoint replaces the old one only when all of it is on the disk, so a crash leaves one of them whole. */
    private static void save(Comm world, String name, long[] step, long[] cells) throws IOException {
        try (File file = new File(world, name + ".new", MPI.MODE_CREATE | MPI.MODE_WRONLY)) {
            viewHeader(file);
            file.writeAll(step, world.getRank() == 0 ? 1 : 0, MPI.LONG);
            viewCells(world, file);
            file.writeAll(cells, cells.length, MPI.LONG);
            file.sync();
        }
        if (world.getRank() == 0) {
            Files.move(Path.of(name + ".new"), Path.of(name), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private static void viewHeader(File file) {
        file.setView(0, MPI.LONG, MPI.LONG, "external32");
    }

    /** One block, and then a hole for those of the other ranks. */
    private static void viewCells(Comm world, File file) {
        int blockBytes = BLOCK_CELLS * Long.BYTES;
        try (Datatype block = Datatype.createContiguous(BLOCK_CELLS, MPI.LONG);
                Datatype cyclic = Datatype.createResized(block, 0, world.getSize() * blockBytes)) {
            cyclic.commit();
            file.setView(HEADER_BYTES + (long) world.getRank() * blockBytes, MPI.LONG, cyclic, "external32");
        }
    }

    /** The place among all cells of one of this rank's. */
    private static long indexOf(Comm world, int cell) {
        return ((long) (cell / BLOCK_CELLS) * world.getSize() + world.getRank()) * BLOCK_CELLS + cell % BLOCK_CELLS;
    }
}

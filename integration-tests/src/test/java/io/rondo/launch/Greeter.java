package io.rondo.launch;

import java.util.List;
import mpi.Comm;
import mpi.MPI;

/** Passes each rank's number to the next rank, and prints what came. */
public final class Greeter {
    private Greeter() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Comm world = MPI.COMM_WORLD;
        int rank = world.getRank();
        int size = world.getSize();
        int[] from = new int[1];
        world.sendRecv(
                new int[] {rank}, 1, MPI.INT, (rank + 1) % size, 0, from, 1, MPI.INT, (rank + size - 1) % size, 0);
        System.out.println(rank + " of " + size + " heard " + from[0] + " " + List.of(args));
        MPI.Finalize();
    }

    /** What two ranks print, given these arguments. */
    public static String[] linesOfTwo(String... args) {
        return new String[] {"0 of 2 heard 1 " + List.of(args), "1 of 2 heard 0 " + List.of(args)};
    }
}

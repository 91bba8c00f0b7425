import mpi.Comm;
import mpi.MPI;

/** Passes a token round all ranks, each adding its own number: blocking send and receive. */
public final class Ring {
    private static final int TAG = 0;

    private Ring() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Comm world = MPI.COMM_WORLD;
        int rank = world.getRank();
        int size = world.getSize();
        int next = (rank + 1) % size;
        int previous = (rank + size - 1) % size;

        int[] token = {0};
        if (rank == 0) {
            world.send(token, 1, MPI.INT, next, TAG);
            world.recv(token, 1, MPI.INT, previous, TAG);
            if (token[0] != size * (size - 1) / 2) {
                throw new AssertionError("the token came back as " + token[0]);
            }
            System.out.println("The token came back as " + token[0] + ", the sum of all ranks");
        } else {
            world.recv(token, 1, MPI.INT, previous, TAG);
            token[0] += rank;
            world.send(token, 1, MPI.INT, next, TAG);
        }
        MPI.Finalize();
    }
}

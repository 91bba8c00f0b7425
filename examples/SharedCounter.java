import mpi.Comm;
import mpi.MPI;
import mpi.Win;

/** Counts primes. Ranks draw their pieces of work from a counter in a window, so that none has to play the manager. */
public final class SharedCounter {
    private static final int LIMIT = 1_000_000;
    private static final int PIECE = 10_000;
    private static final int OWNER = 0;

    private SharedCounter() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Comm world = MPI.COMM_WORLD;

        int[] primes = {0};
        int bytes = world.getRank() == OWNER ? Integer.BYTES : 0;
        try (Win counter = Win.allocate(bytes, Integer.BYTES, MPI.INFO_NULL, world)) {
            counter.lockAll(0);
            for (int first = draw(counter); first < LIMIT; first = draw(counter)) {
                for (int number = first; number < first + PIECE; number++) {
                    primes[0] += isPrime(number) ? 1 : 0;
                }
            }
            counter.unlockAll();
        }
        world.allReduce(primes, 1, MPI.INT, MPI.SUM);

        if (primes[0] != 78_498) {
            throw new AssertionError("a piece was lost or counted twice: " + primes[0]);
        }
        if (world.getRank() == 0) {
            System.out.println("There are " + primes[0] + " primes below " + LIMIT);
        }
        MPI.Finalize();
    }

    /** Takes the next piece, while the counter's owner goes on with its own. */
    private static int draw(Win counter) {
        int[] before = new int[1];
        counter.fetchAndOp(new int[] {PIECE}, before, MPI.INT, OWNER, 0, MPI.SUM);
        counter.flush(OWNER);
        return before[0];
    }

    private static boolean isPrime(int number) {
        for (int factor = 2; factor * factor <= number; factor++) {
            if (number % factor == 0) {
                return false;
            }
        }
        return number >= 2;
    }
}

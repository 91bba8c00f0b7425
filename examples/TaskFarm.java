import java.util.stream.IntStream;
import mpi.Comm;
import mpi.MPI;
import mpi.Status;

/** Rank 0 hands ranges of numbers to whichever worker is free, to count the primes in: wildcards and statuses. */
public final class TaskFarm {
    private static final int LIMIT = 1_000_000;
    private static final int PRIMES_BELOW_LIMIT = 78_498;
    private static final int RANGE = 10_000;

    private static final int WORK = 1;
    private static final int STOP = 2;
    private static final int RESULT = 3;

    private TaskFarm() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Comm world = MPI.COMM_WORLD;
        if (world.getRank() == 0) {
            int primes = world.getSize() == 1 ? countPrimes(0, LIMIT) : manage(world);
            if (primes != PRIMES_BELOW_LIMIT) {
                throw new AssertionError("counted " + primes);
            }
            System.out.println("There are " + primes + " primes below " + LIMIT);
        } else {
            work(world);
        }
        MPI.Finalize();
    }

    private static int manage(Comm world) {
        int total = 0;
        int[] next = {0};
        int[] result = new int[1];
        int workers = world.getSize() - 1;
        while (workers > 0) {
            Status status = world.recv(result, 1, MPI.INT, MPI.ANY_SOURCE, RESULT);
            total += result[0];
            if (next[0] < LIMIT) {
                world.send(next, 1, MPI.INT, status.getSource(), WORK);
                next[0] += RANGE;
            } else {
                world.send(null, 0, MPI.INT, status.getSource(), STOP);
                workers--;
            }
        }
        return total;
    }

    /** A result also asks for the next range, so a worker begins by sending an empty one. */
    private static void work(Comm world) {
        int[] first = new int[1];
        world.send(new int[] {0}, 1, MPI.INT, 0, RESULT);
        while (world.recv(first, 1, MPI.INT, 0, MPI.ANY_TAG).getTag() == WORK) {
            world.send(new int[] {countPrimes(first[0], first[0] + RANGE)}, 1, MPI.INT, 0, RESULT);
        }
    }

    private static int countPrimes(int from, int to) {
        return (int) IntStream.range(from, to).filter(TaskFarm::isPrime).count();
    }

    private static boolean isPrime(int number) {
        for (int divisor = 2; divisor * divisor <= number; divisor++) {
            if (number % divisor == 0) {
                return false;
            }
        }
        return number >= 2;
    }
}

import java.util.stream.IntStream;
import mpi.Intercomm;
import mpi.MPI;
import mpi.Status;

/** A manager that starts its own workers, hands them ranges of numbers to count the primes in, and lets them go. */
public final class Manager {
    private static final int WORKERS = 3;
    private static final int LIMIT = 1_000_000;
    private static final int PRIMES_BELOW_LIMIT = 78_498;
    private static final int RANGE = 10_000;

    private static final int WORK = 1;
    private static final int STOP = 2;
    private static final int RESULT = 3;

    private Manager() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Intercomm parent = Intercomm.getParent();
        if (!parent.isNull()) {
            work(parent);
            parent.disconnect();
        } else if (MPI.COMM_WORLD.getRank() == 0) {
            String[] program = {Manager.class.getName()};
            Intercomm workers = MPI.COMM_SELF.spawn("java", program, WORKERS, MPI.INFO_NULL, 0, null);
            int primes = manage(workers);
            workers.disconnect();
            if (primes != PRIMES_BELOW_LIMIT) {
                throw new AssertionError("counted " + primes);
            }
            System.out.println(WORKERS + " workers found " + primes + " primes below " + LIMIT);
        }
        MPI.Finalize();
    }

    /** On an intercommunicator, ranks are those of the other group. */
    private static int manage(Intercomm workers) {
        int total = 0;
        int[] next = {0};
        int[] result = new int[1];
        for (int busy = workers.getRemoteSize(); busy > 0; ) {
            Status status = workers.recv(result, 1, MPI.INT, MPI.ANY_SOURCE, RESULT);
            total += result[0];
            if (next[0] < LIMIT) {
                workers.send(next, 1, MPI.INT, status.getSource(), WORK);
                next[0] += RANGE;
            } else {
                workers.send(null, 0, MPI.INT, status.getSource(), STOP);
                busy--;
            }
        }
        return total;
    }

    /** A result also asks for the next range, so a worker begins by sending an empty one. */
    private static void work(Intercomm manager) {
        int[] first = new int[1];
        manager.send(new int[] {0}, 1, MPI.INT, 0, RESULT);
        while (manager.recv(first, 1, MPI.INT, 0, MPI.ANY_TAG).getTag() == WORK) {
            int primes = (int) IntStream.range(first[0], first[0] + RANGE)
                    .filter(Manager::isPrime)
                    .count();
            manager.send(new int[] {primes}, 1, MPI.INT, 0, RESULT);
        }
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

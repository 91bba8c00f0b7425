package suite;

import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Prints the time of calls through this API over that through Rondo's own, which mpj.jar holds as {@code io.rondo.shim}. The
 * two take turns in one job of two ranks, so that both meet the same cores and the same noise.
 */
final class Cost {
    private static final Intracomm MPJ = MPI.COMM_WORLD;
    private static final io.rondo.shim.Intracomm OWN = io.rondo.shim.MPI.COMM_WORLD;
    private static final io.rondo.shim.Datatype DOUBLE = io.rondo.shim.MPI.DOUBLE;

    private static final int[] COUNTS = {1, 128, 8192, 131_072};
    private static final int WARM_TURNS = 20;
    private static final int TURNS = 31;

    private static final double[] ONE = new double[COUNTS[COUNTS.length - 1]];
    private static final double[] BOTH = new double[2 * ONE.length];

    /** One call on some doubles. Turn by turn, each rank leads: it sends, or is the root. */
    private interface Call {
        void make(int count, int leader);
    }

    private Cost() {}

    public static void main(String[] args) {
        MPI.Init(args);
        int me = MPJ.Rank();
        compare(
                "Ping-pong",
                (n, leader) -> {
                    if (me == leader) {
                        MPJ.Send(ONE, 0, n, MPI.DOUBLE, 1 - me, 0);
                    } else {
                        MPJ.Recv(ONE, 0, n, MPI.DOUBLE, leader, 0);
                    }
                },
                (n, leader) -> {
                    if (me == leader) {
                        OWN.send(ONE, n, DOUBLE, 1 - me, 0);
                    } else {
                        OWN.recv(ONE, n, DOUBLE, leader, 0);
                    }
                });
        compare(
                "Bcast",
                (n, root) -> MPJ.Bcast(ONE, 0, n, MPI.DOUBLE, root),
                (n, root) -> OWN.bcast(ONE, n, DOUBLE, root));
        compare(
                "Gather",
                (n, root) -> MPJ.Gather(ONE, 0, n, MPI.DOUBLE, BOTH, 0, n, MPI.DOUBLE, root),
                (n, root) -> OWN.gather(ONE, n, DOUBLE, BOTH, n, DOUBLE, root));
        compare(
                "Allgather",
                (n, root) -> MPJ.Allgather(ONE, 0, n, MPI.DOUBLE, BOTH, 0, n, MPI.DOUBLE),
                (n, root) -> OWN.allGather(ONE, n, DOUBLE, BOTH, n, DOUBLE));
        compare(
                "Allreduce",
                (n, root) -> MPJ.Allreduce(ONE, 0, BOTH, 0, n, MPI.DOUBLE, MPI.SUM),
                (n, root) -> OWN.allReduce(ONE, BOTH, n, DOUBLE, io.rondo.shim.MPI.SUM));
        MPI.Finalize();
    }

    private static void compare(String name, Call mpj, Call own) {
        StringBuilder row = new StringBuilder(name);
        for (int count : COUNTS) {
            double[] ratios = new double[TURNS];
            for (int turn = -WARM_TURNS; turn < TURNS; turn++) {
                ratios[Math.max(turn, 0)] = time(mpj, count) / time(own, count);
            }
            Arrays.sort(ratios);
            row.append(String.format("  %d B: %.2f", count * Double.BYTES, ratios[TURNS / 2]));
        }
        if (MPJ.Rank() == 0) {
            System.out.println(row);
        }
    }

    private static double time(Call call, int count) {
        int calls = 2 * (2 + 500_000 / (count + 250));
        long start = System.nanoTime();
        for (int i = 0; i < calls; i++) {
            call.make(count, i % 2);
        }
        return System.nanoTime() - start;
    }
}

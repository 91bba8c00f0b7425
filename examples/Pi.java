import mpi.Comm;
import mpi.MPI;

/** Integrates 4 / (1 + x * x) from 0 to 1, each rank taking some of the strips: a reduction. */
public final class Pi {
    private static final int STRIPS = 10_000_000;

    private Pi() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Comm world = MPI.COMM_WORLD;
        int size = world.getSize();

        double[] area = {0};
        for (int strip = world.getRank(); strip < STRIPS; strip += size) {
            double x = (strip + 0.5) / STRIPS;
            area[0] += 4 / (1 + x * x) / STRIPS;
        }
        world.allReduce(area, 1, MPI.DOUBLE, MPI.SUM);

        if (Math.abs(area[0] - Math.PI) > 1e-9) {
            throw new AssertionError("pi is not " + area[0]);
        }
        if (world.getRank() == 0) {
            System.out.println("Pi is about " + area[0]);
        }
        MPI.Finalize();
    }
}

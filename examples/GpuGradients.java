import mpi.DeviceBuffer;
import mpi.Intracomm;
import mpi.LocalGpu;
import mpi.MPI;
import mpi.Request;

/**
 * The communication of data-parallel training: each rank has a gradient on its GPU, and all need the sum. The layers
 * are summed in separate nonblocking calls, as a backward pass would start them. It needs a CUDA driver and a GPU.
 */
public final class GpuGradients {
    private static final int LAYERS = 4;
    private static final int WEIGHTS_PER_LAYER = 1 << 20;

    private GpuGradients() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        LocalGpu.select(world);
        int size = world.getSize();

        try (DeviceBuffer<float[]> gradient = DeviceBuffer.allocate(float[].class, LAYERS * WEIGHTS_PER_LAYER)) {
            Request[] sums = new Request[LAYERS];
            for (int layer = LAYERS - 1; layer >= 0; layer--) {
                DeviceBuffer<float[]> part = gradient.slice((long) layer * WEIGHTS_PER_LAYER, WEIGHTS_PER_LAYER);
                part.copyFrom(localGradient(layer, world.getRank()));
                sums[layer] = world.iAllReduce(part, WEIGHTS_PER_LAYER, MPI.FLOAT, MPI.SUM);
            }
            Request.waitAll(sums);

            float[] total = gradient.toArray();
            for (int weight = 0; weight < total.length; weight++) {
                if (total[weight] != slope(weight) * size * (size + 1) / 2) {
                    throw new AssertionError("weight " + weight + " has the gradient " + total[weight]);
                }
            }
        }
        if (world.getRank() == 0) {
            System.out.println("Summed " + LAYERS * WEIGHTS_PER_LAYER + " gradients over " + size + " ranks");
        }
        MPI.Finalize();
    }

    /** Stands in for the backward pass, with small whole numbers so that the sum is exact. */
    private static float[] localGradient(int layer, int rank) {
        float[] gradient = new float[WEIGHTS_PER_LAYER];
        for (int i = 0; i < gradient.length; i++) {
            gradient[i] = slope(layer * WEIGHTS_PER_LAYER + i) * (rank + 1);
        }
        return gradient;
    }

    private static float slope(int weight) {
        return weight % 101 - 50;
    }
}

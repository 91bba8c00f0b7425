import mpi.DeviceBuffer;
import mpi.Intracomm;
import mpi.LocalGpu;
import mpi.MPI;
import mpi.StreamComm;

/**
 * The communication of data-parallel training: each rank has a gradient on its GPU, and all need the sum. Each layer's
 * sum is enqueued on a stream, where in a real backward pass it would follow that layer's kernels. It needs a CUDA driver and a GPU.
 */
public final class GpuGradients {
    private static final int LAYERS = 4;
    private static final int WEIGHTS_PER_LAYER = 1 << 20;
    private static final long DEFAULT_STREAM = 0;

    private GpuGradients() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        LocalGpu.select(world);
        int size = world.getSize();

        try (DeviceBuffer<float[]> gradient = DeviceBuffer.allocate(float[].class, LAYERS * WEIGHTS_PER_LAYER)) {
            gradient.copyFrom(localGradient(world.getRank()));
            StreamComm enqueued = world.on(DEFAULT_STREAM);
            for (int layer = LAYERS - 1; layer >= 0; layer--) {
                DeviceBuffer<float[]> part = gradient.slice((long) layer * WEIGHTS_PER_LAYER, WEIGHTS_PER_LAYER);
                enqueued.allReduce(part, WEIGHTS_PER_LAYER, MPI.FLOAT, MPI.SUM);
            }
            enqueued.synchronize();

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
    private static float[] localGradient(int rank) {
        float[] gradient = new float[LAYERS * WEIGHTS_PER_LAYER];
        for (int i = 0; i < gradient.length; i++) {
            gradient[i] = slope(i) * (rank + 1);
        }
        return gradient;
    }

    private static float slope(int weight) {
        return weight % 101 - 50;
    }
}

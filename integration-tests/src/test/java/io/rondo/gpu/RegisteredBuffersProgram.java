package io.rondo.gpu;

import io.rondo.cuda.Driver;
import io.rondo.memory.Memory;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.DeviceBuffer;
import mpi.LocalGpu;
import mpi.MPI;

/** Two ranks swap buffers until UCX keeps them registered, and then others that lie at the same addresses. */
public final class RegisteredBuffersProgram {
    private static final int INTS = 256 << 10;
    private static final int ROUNDS = 4;

    private RegisteredBuffersProgram() {}

    public static void main(String[] args) {
        MPI.Init(args);
        LocalGpu.select(MPI.COMM_WORLD);
        int rank = MPI.COMM_WORLD.getRank();
        for (int life = 0; life < 3; life++) {
            try (DeviceBuffer<int[]> out = DeviceBuffer.allocate(int[].class, INTS);
                    DeviceBuffer<int[]> in = DeviceBuffer.allocate(int[].class, INTS)) {
                for (int round = life * ROUNDS; round < (life + 1) * ROUNDS; round++) {
                    out.copyFrom(contents(rank, round));
                    swap(out, in);
                    require(Arrays.equals(in.toArray(), contents(1 - rank, round)), "wrong data in round " + round);
                }
            }
        }

        IntBuffer direct = MPI.newIntBuffer(INTS);
        for (int round = 0; round < ROUNDS; round++) {
            swap(direct, MPI.newIntBuffer(INTS));
        }
        require(Driver.load().describe(Memory.of(direct).address()) == null, "CUDA has pinned a direct buffer");
        System.out.println("passed registered buffers on rank " + rank);
        MPI.Finalize();
    }

    private static void swap(Object out, Object in) {
        int peer = 1 - MPI.COMM_WORLD.getRank();
        MPI.COMM_WORLD.sendRecv(out, INTS, MPI.INT, peer, 0, in, INTS, MPI.INT, peer, 0);
    }

    private static int[] contents(int rank, int round) {
        return IntStream.range(0, INTS).map(i -> 31 * i + 2 * round + rank).toArray();
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }
}

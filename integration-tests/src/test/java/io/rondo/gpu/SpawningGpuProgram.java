package io.rondo.gpu;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.DeviceBuffer;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.LocalGpu;
import mpi.MPI;

/** Moves device buffers between a job and one that it spawns. */
final class SpawningGpuProgram {
    private SpawningGpuProgram() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Intercomm inter = Intercomm.getParent();
        boolean spawned = !inter.isNull();
        if (!spawned) {
            List<String> words =
                    new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
            words.add(SpawningGpuProgram.class.getName());
            inter = MPI.COMM_WORLD.spawn("java", words.toArray(new String[0]), 1, MPI.INFO_NULL, 0, null);
        }
        Intracomm all = inter.merge(spawned);
        LocalGpu.select(all);
        int size = all.getSize();
        int left = (all.getRank() + size - 1) % size;
        for (int count : new int[] {3, 300_000}) {
            try (DeviceBuffer<int[]> out = DeviceBuffer.allocate(int[].class, count);
                    DeviceBuffer<int[]> in = DeviceBuffer.allocate(int[].class, count)) {
                out.copyFrom(
                        IntStream.range(0, count).map(i -> i + all.getRank()).toArray());
                all.sendRecv(out, count, MPI.INT, (all.getRank() + 1) % size, 0, in, count, MPI.INT, left, 0);
                requireEqual(in.toArray(), IntStream.range(left, left + count).toArray());
                all.allReduce(out, in, count, MPI.INT, MPI.MAX);
                requireEqual(
                        in.toArray(),
                        IntStream.range(size - 1, size - 1 + count).toArray());
            }
        }
        all.disconnect();
        inter.disconnect();
        System.out.println("passed the spawned job's buffers");
        MPI.Finalize();
    }

    /** A GPU host need not have the tests' libraries. */
    private static void requireEqual(int[] found, int[] expected) {
        if (!Arrays.equals(found, expected)) {
            throw new AssertionError("wrong at index " + Arrays.mismatch(found, expected));
        }
    }
}

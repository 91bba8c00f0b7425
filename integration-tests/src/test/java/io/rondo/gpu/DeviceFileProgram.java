package io.rondo.gpu;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.DeviceBuffer;
import mpi.File;
import mpi.Info;
import mpi.LocalGpu;
import mpi.MPI;

/** Writes and reads files from GPU memory, and checks them through arrays. The ranks must share a host. */
public final class DeviceFileProgram {
    /** More doubles than are staged at a time. */
    private static final int COUNT = 600_003;

    private final Comm world = MPI.COMM_WORLD;
    private final int rank = world.getRank();

    private DeviceFileProgram() {}

    public static void main(String[] arguments) throws IOException {
        MPI.Init(arguments);
        LocalGpu.select(MPI.COMM_WORLD);
        DeviceFileProgram program = new DeviceFileProgram();
        byte[] name = new byte[1024];
        if (program.rank == 0) {
            byte[] path = Files.createTempFile("rondo-device", "").toString().getBytes();
            System.arraycopy(path, 0, name, 0, path.length);
        }
        program.world.bcast(name, name.length, MPI.BYTE, 0);
        Path path = Path.of(new String(name).trim());
        try (File file = new File(program.world, path.toString(), MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE)) {
            for (String representation : List.of("native", "external32")) {
                for (int stride = 1; stride <= 2; stride++) {
                    program.roundTrip(file, representation, stride, true);
                    program.roundTrip(file, representation, stride, false);
                }
            }
        }
        System.out.println("passed files on rank " + program.rank);
        MPI.Finalize();
    }

    /** The displacement is odd, so that windows of the file end inside numbers. */
    private void roundTrip(File file, String representation, int stride, boolean aggregated) {
        Datatype block = Datatype.createResized(Datatype.createContiguous(100, MPI.DOUBLE), 0, 800 * world.getSize());
        Datatype inMemory = Datatype.createVector(COUNT, 1, stride, MPI.DOUBLE);
        block.commit();
        inMemory.commit();
        Info info = new Info();
        info.set("collective_buffering", Boolean.toString(aggregated));
        file.setSize(0);
        file.setView(3 + 800L * rank, MPI.DOUBLE, block, representation, info);

        double[] values = new double[COUNT * stride];
        Arrays.setAll(values, i -> i % stride == 0 ? rank + 1 + i / stride * 0.001 : 0);
        try (DeviceBuffer<double[]> from = DeviceBuffer.allocate(double[].class, values.length);
                DeviceBuffer<double[]> to = DeviceBuffer.allocate(double[].class, values.length)) {
            from.copyFrom(values);
            to.copyFrom(new double[values.length]);
            double[] onHost = new double[values.length];
            if (stride == 1) {
                file.writeAtAll(0, from, 1, inMemory);
                file.iReadAtAll(0, to, 1, inMemory).waitFor();
            } else {
                file.iWriteAtAll(0, from, 1, inMemory).waitFor();
                file.readAtAll(0, to, 1, inMemory);
            }
            file.readAt(0, onHost, 1, inMemory);
            if (!Arrays.equals(onHost, values) || !Arrays.equals(to.toArray(), values)) {
                throw new AssertionError(representation + ", stride " + stride + ", aggregated " + aggregated);
            }
        }
    }
}

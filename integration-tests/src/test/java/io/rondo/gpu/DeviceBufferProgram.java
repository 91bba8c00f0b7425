package io.rondo.gpu;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import mpi.CartComm;
import mpi.Comm;
import mpi.DeviceBuffer;
import mpi.LocalGpu;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;

/** Uses GPU memory through the public API, on any number of ranks. With the argument "large" it needs 6 GiB per rank. */
public final class DeviceBufferProgram {
    private static final int LENGTH = 700_000;

    private final Comm world = MPI.COMM_WORLD;
    private final int rank = world.getRank();
    private final int next = (rank + 1) % world.getSize();
    private final int previous = (rank + world.getSize() - 1) % world.getSize();

    private DeviceBufferProgram() {}

    public static void main(String[] arguments) {
        MPI.Init(arguments);
        MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
        DeviceBufferProgram program = new DeviceBufferProgram();
        int gpu = LocalGpu.select(MPI.COMM_WORLD);
        program.slicesTravel();
        program.pinnedMemoryIsAByteBufferToo();
        program.jcudaPointersTravel();
        program.neighborsExchange();
        program.closingWaitsForOperations();
        program.aViewOutlastsClosing();
        program.misuseIsRefused();
        if (Arrays.asList(arguments).contains("large")) {
            program.buffersExceedTwoGibibytes();
        }
        System.out.println("passed the API on rank " + program.rank + " with GPU " + gpu);
        MPI.Finalize();
    }

    private void slicesTravel() {
        try (DeviceBuffer<double[]> from = DeviceBuffer.allocate(double[].class, LENGTH);
                DeviceBuffer<double[]> to =
                        DeviceBuffer.allocate(double[].class, LENGTH).on(new CUstream())) {
            from.copyFrom(numbers(rank));
            to.copyFrom(new double[LENGTH]);
            shift(from.slice(5, 1000), to.slice(100, 2000).slice(7, 1000), 1000);
            shift(from.slice(LENGTH, 0), to.slice(LENGTH, 0), 0);
            double[] expected = new double[LENGTH];
            System.arraycopy(numbers(previous), 5, expected, 107, 1000);
            same(to.toArray(), expected);

            DeviceBuffer<double[]> wrapped = DeviceBuffer.wrap(double[].class, from.address() + 80, 4);
            double[] part = new double[6];
            wrapped.copyTo(part, 2, 4);
            same(Arrays.copyOfRange(part, 2, 6), Arrays.copyOfRange(numbers(rank), 10, 14));
            wrapped.close();
            same(from.toArray(), numbers(rank));
        }
    }

    private void pinnedMemoryIsAByteBufferToo() {
        try (DeviceBuffer<double[]> pinned = DeviceBuffer.allocatePinned(double[].class, LENGTH);
                DeviceBuffer<double[]> device = DeviceBuffer.allocate(double[].class, LENGTH)) {
            ByteBuffer bytes = pinned.asByteBuffer();
            bytes.asDoubleBuffer().put(numbers(rank));
            shift(pinned, device, LENGTH);
            same(device.toArray(), numbers(previous));
            same(pinned.slice(3, 1).asByteBuffer().getDouble(0), numbers(rank)[3]);
            same(pinned + ", " + device, "pinned double[700000], device double[700000]");
        }
    }

    private void jcudaPointersTravel() {
        try (DeviceBuffer<double[]> device = DeviceBuffer.allocate(double[].class, LENGTH)) {
            Pointer pointer = new AtAddress(device.address());
            double[] back = new double[12];
            shift(Pointer.to(numbers(rank)).withByteOffset(16), pointer.withByteOffset(800), 10);
            shift(pointer.withByteOffset(800), Pointer.to(back).withByteOffset(16), 10);
            shift(new CUdeviceptr(), new Pointer(), 0);
            int origin = (previous + world.getSize() - 1) % world.getSize();
            same(Arrays.copyOfRange(back, 2, 12), Arrays.copyOfRange(numbers(origin), 2, 12));
            same(
                    DeviceBuffer.wrap(double[].class, pointer.withByteOffset(800), 1)
                            .toArray()[0],
                    numbers(previous)[2]);

            refused(
                    MPIException.class,
                    "a buffer of 8 bytes",
                    () -> shift(back, pointer.withByteOffset(8L * LENGTH - 8), 2));
            refused(MPIException.class, "offset -8", () -> shift(back, pointer.withByteOffset(-8), 1));
            refused(
                    MPIException.class,
                    "offset 104",
                    () -> shift(back, Pointer.to(back).withByteOffset(104), 1));
            refused(
                    MPIException.class,
                    "offset -8",
                    () -> DeviceBuffer.wrap(double[].class, pointer.withByteOffset(-8), 1));
            refused(MPIException.class, "of 0 bytes", () -> shift(back, new CUdeviceptr(), 1));
        }
    }

    private void neighborsExchange() {
        CartComm ring = MPI.COMM_WORLD.createCart(new int[] {world.getSize()}, new boolean[] {true}, false);
        try (DeviceBuffer<int[]> from = DeviceBuffer.allocate(int[].class, 2);
                DeviceBuffer<int[]> to = DeviceBuffer.allocate(int[].class, 2)) {
            from.copyFrom(new int[] {rank, 100 + rank});
            ring.neighborAllGather(from, 1, MPI.INT, to, 1, MPI.INT);
            same(to.toArray(), new int[] {previous, next});
            ring.iNeighborAllToAll(from, 1, MPI.INT, to, 1, MPI.INT).waitFor();
            same(to.toArray(), new int[] {100 + previous, next});
        }
        ring.free();
    }

    /** The buffers that are allocated in between would get the closed ones' addresses, if those were free. */
    private void closingWaitsForOperations() {
        for (boolean pinned : new boolean[] {false, true}) {
            DeviceBuffer<double[]> from = allocate(pinned);
            DeviceBuffer<double[]> to = allocate(pinned);
            long address = from.address();
            from.copyFrom(numbers(rank));
            Request[] pending = {
                world.iSend(from, LENGTH, MPI.DOUBLE, next, 1), world.iRecv(to, LENGTH, MPI.DOUBLE, previous, 2)
            };
            from.close();
            to.close();
            try (DeviceBuffer<double[]> first = allocate(pinned);
                    DeviceBuffer<double[]> second = allocate(pinned)) {
                first.copyFrom(numbers(-1));
                second.copyFrom(numbers(-2));
                world.barrier();
                double[] received = new double[LENGTH];
                world.sendRecv(numbers(rank), LENGTH, MPI.DOUBLE, next, 2, received, LENGTH, MPI.DOUBLE, previous, 1);
                Request.waitAll(pending);
                same(received, numbers(previous));
                same(first.toArray(), numbers(-1));
                same(second.toArray(), numbers(-2));
                while (exists(address)) {
                    LockSupport.parkNanos(1_000_000);
                }
            }
        }
    }

    private void aViewOutlastsClosing() {
        DeviceBuffer<double[]> pinned = allocate(true);
        pinned.copyFrom(numbers(rank));
        DoubleBuffer view = pinned.asByteBuffer().asDoubleBuffer();
        pinned.close();
        System.gc();
        try (DeviceBuffer<double[]> heir = allocate(true)) {
            heir.copyFrom(numbers(-1));
            same(view, DoubleBuffer.wrap(numbers(rank)));
            view.put(numbers(-2));
            same(heir.toArray(), numbers(-1));
        }
        refused(IllegalStateException.class, "closed", pinned::asByteBuffer);
    }

    private static DeviceBuffer<double[]> allocate(boolean pinned) {
        return pinned
                ? DeviceBuffer.allocatePinned(double[].class, LENGTH)
                : DeviceBuffer.allocate(double[].class, LENGTH);
    }

    private static boolean exists(long address) {
        try {
            return DeviceBuffer.wrap(double[].class, address, 1).length() == 1;
        } catch (MPIException freed) {
            return false;
        }
    }

    private void misuseIsRefused() {
        DeviceBuffer<double[]> buffer = DeviceBuffer.allocate(double[].class, 100);
        long address = buffer.address();
        refused(IndexOutOfBoundsException.class, "100", () -> buffer.slice(50, 51));
        refused(IndexOutOfBoundsException.class, "100", () -> buffer.copyFrom(new double[101]));
        refused(IndexOutOfBoundsException.class, "3", () -> buffer.copyTo(new double[3], 2, 2));
        refused(MPIException.class, "a buffer of 80 bytes", () -> shift(new double[11], buffer.slice(0, 10), 11));
        DoubleBuffer swapped = ByteBuffer.allocateDirect(8).asDoubleBuffer();
        refused(MPIException.class, "BIG_ENDIAN", () -> shift(swapped, buffer, 1));
        refused(MPIException.class, "ends after 800", () -> DeviceBuffer.wrap(double[].class, address, 101));
        refused(MPIException.class, "MPI_ERR_NO_MEM", () -> DeviceBuffer.allocate(byte[].class, 1L << 42));
        refused(IllegalArgumentException.class, "float[].class", () -> DeviceBuffer.allocate(float.class, 1));
        refused(IllegalArgumentException.class, "-1", () -> DeviceBuffer.allocate(int[].class, -1));
        refused(IllegalArgumentException.class, "CUstream", () -> buffer.on("stream"));
        refused(UnsupportedOperationException.class, "pinned", buffer::asByteBuffer);
        DeviceBuffer<double[]> slice = buffer.slice(0, 1);
        DeviceBuffer<double[]> wrapped = DeviceBuffer.wrap(double[].class, address, 100);
        Prequest send = world.sendInit(buffer, 1, MPI.DOUBLE, next, 1);
        Prequest receive = world.recvInit(new AtAddress(address), 1, MPI.DOUBLE, previous, 1);
        buffer.close();
        buffer.close();
        refused(MPIException.class, "closed", () -> shift(new double[1], slice, 1));
        refused(IllegalStateException.class, "closed", slice::toArray);
        refused(MPIException.class, "freed", () -> shift(new double[1], new AtAddress(address), 1));
        refused(MPIException.class, "freed", wrapped::toArray);
        refused(MPIException.class, "freed", () -> wrapped.copyFrom(new double[1]));
        refused(MPIException.class, "closed", send::start);
        refused(MPIException.class, "freed", receive::start);
        send.free();
        receive.free();
    }

    private void buffersExceedTwoGibibytes() {
        int length = 400_000_000;
        try (DeviceBuffer<double[]> from = DeviceBuffer.allocate(double[].class, length);
                DeviceBuffer<double[]> to = DeviceBuffer.allocate(double[].class, length)) {
            from.slice(length - LENGTH, LENGTH).copyFrom(numbers(rank));
            shift(from, to, length);
            same(to.slice(length - LENGTH, LENGTH).toArray(), numbers(previous));
        }
    }

    private void shift(Object from, Object to, int count) {
        Request receive = world.iRecv(to, count, MPI.DOUBLE, previous, 0);
        world.send(from, count, MPI.DOUBLE, next, 0);
        receive.waitFor();
    }

    private static double[] numbers(int seed) {
        return new Random(seed).doubles(LENGTH).toArray();
    }

    static void same(Object actual, Object expected) {
        if (!Objects.deepEquals(actual, expected)) {
            throw new AssertionError("expected " + expected + " but found " + actual);
        }
    }

    static void refused(Class<? extends RuntimeException> type, String cause, Runnable misuse) {
        try {
            misuse.run();
        } catch (RuntimeException e) {
            if (type.isInstance(e) && e.toString().contains(cause)) {
                return;
            }
            throw e;
        }
        throw new AssertionError("no " + type.getSimpleName() + " that says " + cause);
    }

    /** A pointer as JCuda's allocations fill it in, made without its native part. */
    private static final class AtAddress extends Pointer {
        AtAddress(long address) {
            super(address);
        }
    }
}

package io.rondo.gpu;

import static io.rondo.gpu.DeviceBufferProgram.refused;
import static io.rondo.gpu.DeviceBufferProgram.same;

import io.rondo.cuda.CudaApplication;
import io.rondo.cuda.Driver;
import io.rondo.cuda.RealCuda;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.DeviceBuffer;
import mpi.Intracomm;
import mpi.LocalGpu;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.StreamComm;
import mpi.UserFunction;

/** Enqueues calls through the public API, on two ranks or more. An argument names a way to end badly. */
public final class StreamCommProgram {
    private final Intracomm world = MPI.COMM_WORLD;
    private final int rank = world.getRank();
    private final int size = world.getSize();
    private final int next = (rank + 1) % size;
    private final int previous = (rank + size - 1) % size;
    private final Driver driver = Driver.load();
    private final long stream = driver.createStream(driver.currentContext());
    private final StreamComm enqueued = world.on(stream);

    private StreamCommProgram() {}

    public static void main(String[] arguments) {
        MPI.Init(arguments);
        LocalGpu.select(MPI.COMM_WORLD);
        StreamCommProgram program = new StreamCommProgram();
        if (arguments.length > 0) {
            program.waitForARankThatFinalizes();
            return;
        }
        MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
        program.messagesRunInOrder();
        program.aLongLoopFillsTheStream();
        program.collectivesRunInOrder();
        program.reductionsKeepTheirGaps();
        program.mistakesAreRefused();
        program.captureIsRefused();
        program.failuresComeLater();
        program.finalizeWaitsAndReleases();
        System.out.println("passed the enqueued calls on rank " + program.rank);
    }

    /** The results are read with CUDA's own wait, so only the progress thread polls. */
    private void messagesRunInOrder() {
        try (DeviceBuffer<int[]> data = ints(rank, 10 + rank, 0, 0, 0);
                DeviceBuffer<int[]> pinned = DeviceBuffer.allocatePinned(int[].class, 1)) {
            enqueued.batch(() -> {
                enqueued.recv(data.slice(2, 1), 1, MPI.INT, previous, 1);
                enqueued.recv(data.slice(3, 1), 1, MPI.INT, next, 2);
                world.on(stream).send(data, 1, MPI.INT, next, 1);
                enqueued.batch(() -> enqueued.send(data.slice(1, 1), 1, MPI.INT, previous, 2));
                enqueued.send(data, 1, MPI.INT, MPI.PROC_NULL, 0);
            });
            StreamComm other = world.on(driver.createStream(driver.currentContext()));
            enqueued.batch(() -> other.batch(() -> {
                enqueued.recv(data.slice(2, 1), 1, MPI.INT, previous, 1);
                enqueued.send(data, 1, MPI.INT, next, 1);
            }));
            enqueued.sendRecv(data.slice(3, 1), 1, MPI.INT, next, 3, pinned, 1, MPI.INT, MPI.ANY_SOURCE, 3);
            enqueued.sendRecv(pinned, 1, MPI.INT, rank, 4, data.slice(4, 1), 1, MPI.INT, rank, MPI.ANY_TAG);
            same(data.toArray(), new int[] {rank, 10 + rank, previous, 10 + next, 10 + rank});

            DeviceBuffer<int[]> temporary = ints(100 + rank);
            enqueued.send(temporary, 1, MPI.INT, next, 5);
            temporary.close();
            int[] came = new int[1];
            world.recv(came, 1, MPI.INT, previous, 5);
            same(came[0], 100 + previous);
        }
    }

    /** More than CUDA queues, while one rank is late. The fake has no such limit, and takes milliseconds a step. */
    private void aLongLoopFillsTheStream() {
        int steps = driver.getClass() == Driver.class ? 1200 : 40;
        try (DeviceBuffer<int[]> token = ints(rank)) {
            LockSupport.parkNanos(rank == 0 ? 100_000_000 : 0);
            for (int step = 0; step < steps / size * size + 1; step++) {
                enqueued.sendRecv(token, 1, MPI.INT, next, 0, token, 1, MPI.INT, previous, 0);
            }
            enqueued.synchronize();
            same(token.toArray()[0], previous);
        }
    }

    /** Each call takes the result of the one before. */
    private void collectivesRunInOrder() {
        int sum = size * (size + 1) / 2;
        try (DeviceBuffer<int[]> one = ints(rank + 1, 0);
                DeviceBuffer<int[]> all = ints(new int[size]);
                DeviceBuffer<int[]> swapped = ints(new int[size])) {
            enqueued.allGather(one, 1, MPI.INT, all, 1, MPI.INT);
            enqueued.allToAll(all, 1, MPI.INT, swapped, 1, MPI.INT);
            enqueued.allGather(swapped, 1, MPI.INT);
            enqueued.reduceScatterBlock(swapped, one, 1, MPI.INT, MPI.SUM);
            enqueued.allReduce(one, 1, MPI.INT, MPI.SUM);
            enqueued.reduce(one, one.slice(1, 1), 1, MPI.INT, MPI.SUM, 1);
            enqueued.bcast(one.slice(1, 1), 1, MPI.INT, 1);
            int[] counts = new int[size];
            counts[0] = size;
            enqueued.reduceScatter(all, counts, MPI.INT, MPI.SUM);
            enqueued.synchronize();
            same(one.toArray(), new int[] {size * sum, size * size * sum});
            same(
                    all.toArray(),
                    IntStream.rangeClosed(1, size)
                            .map(i -> rank == 0 ? size * i : i)
                            .toArray());
        }
    }

    private void reductionsKeepTheirGaps() {
        Datatype second = Datatype.createIndexed(new int[] {1}, new int[] {1}, MPI.INT);
        Datatype spaced = Datatype.createResized(second, 0, 2 * Integer.BYTES);
        spaced.commit();
        Op add = new Op(
                new UserFunction() {
                    @Override
                    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
                        for (int at = Integer.BYTES; at < 8 * count; at += 8) {
                            inOut.putInt(at, in.getInt(at) + inOut.getInt(at));
                        }
                    }
                },
                true);
        try (DeviceBuffer<int[]> data = ints(-rank, 1, -rank, 2)) {
            enqueued.allReduce(data, 2, spaced, add);
            same(data.toArray(), new int[] {-rank, size, -rank, 2 * size});
        }
    }

    private void mistakesAreRefused() {
        try (DeviceBuffer<int[]> data = ints(0)) {
            refused(MPIException.class, "cannot reach an array", () -> enqueued.send(new int[1], 1, MPI.INT, next, 0));
            refused(
                    MPIException.class,
                    "cannot reach an array",
                    () -> enqueued.allReduce(new int[1], 1, MPI.INT, MPI.SUM));
            refused(MPIException.class, "another stream", () -> enqueued.recv(data.on(0), 1, MPI.INT, next, 0));
            refused(MPIException.class, "a buffer of 4 bytes", () -> enqueued.recv(data, 2, MPI.INT, next, 0));
            refused(MPIException.class, "only sends", () -> enqueued.batch(() -> enqueued.bcast(data, 1, MPI.INT, 0)));
            refused(
                    MPIException.class,
                    "no rank " + size,
                    () -> enqueued.batch(() -> {
                        enqueued.recv(data, 1, MPI.INT, next, 0);
                        enqueued.send(data, 1, MPI.INT, size, 0);
                    }));
            enqueued.synchronize();
        }
    }

    private void captureIsRefused() {
        CudaApplication cuda = driver instanceof CudaApplication fake ? fake : new RealCuda();
        try (DeviceBuffer<int[]> data = ints(0)) {
            cuda.capture(
                    driver.currentContext(),
                    stream,
                    () -> refused(MPIException.class, "CUDA graph", () -> enqueued.recv(data, 1, MPI.INT, next, 0)));
            enqueued.synchronize();
        }
    }

    private void failuresComeLater() {
        try (DeviceBuffer<int[]> from = ints(rank, 7);
                DeviceBuffer<int[]> to = ints(-1, -1)) {
            enqueued.sendRecv(from, 2, MPI.INT, next, 6, to, 1, MPI.INT, previous, 6);
            refused(
                    MPIException.class,
                    "MPI_ERR_TRUNCATE: enqueued sendRecv from rank " + previous,
                    enqueued::synchronize);
            enqueued.allReduce(from, to, rank == 0 ? 1 : 2, MPI.INT, MPI.SUM);
            refused(MPIException.class, "enqueued allReduce", enqueued::synchronize);
            same(to.toArray(), new int[] {previous, -1});
            enqueued.allReduce(from, to, 2, MPI.INT, MPI.MAX);
            same(to.toArray(), new int[] {size - 1, 7});
        }
    }

    private void finalizeWaitsAndReleases() {
        DeviceBuffer<int[]> data = ints(rank, -1, -1);
        enqueued.sendRecv(data, 1, MPI.INT, next, 7, data.slice(1, 1), 1, MPI.INT, previous, 7);
        enqueued.recv(data.slice(2, 1), 1, MPI.INT, previous, 8);
        refused(MPIException.class, "with tag 8", MPI::Finalize);
        same(data.toArray(), new int[] {rank, previous, -1});
    }

    private void waitForARankThatFinalizes() {
        if (rank == 0) {
            DeviceBuffer<int[]> data = ints(0);
            enqueued.recv(data, 1, MPI.INT, 1, 9);
            System.out.println(Arrays.toString(data.toArray()));
        }
        MPI.Finalize();
    }

    private DeviceBuffer<int[]> ints(int... values) {
        DeviceBuffer<int[]> buffer =
                DeviceBuffer.allocate(int[].class, values.length).on(stream);
        buffer.copyFrom(values);
        return buffer;
    }
}

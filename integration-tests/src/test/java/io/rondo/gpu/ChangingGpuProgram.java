package io.rondo.gpu;

import static io.rondo.gpu.DeviceBufferProgram.same;

import io.rondo.cuda.CudaApplication;
import io.rondo.cuda.Driver;
import java.nio.ByteBuffer;
import mpi.Comm;
import mpi.DeviceBuffer;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;

/** One rank on the fake GPU, whose streams and contexts change between the making of an object and its use. */
public final class ChangingGpuProgram {
    private final Driver driver = Driver.load();
    private final CudaApplication cuda = (CudaApplication) driver;
    private final long context = driver.primaryContext(0);
    private final Comm self = MPI.COMM_SELF;

    private ChangingGpuProgram() {}

    public static void main(String[] arguments) {
        MPI.Init(arguments);
        ChangingGpuProgram program = new ChangingGpuProgram();
        program.eachStartFollowsTheStream();
        program.closingSparesTheHeirOfAnAddress();
        MPI.Finalize();
    }

    private void eachStartFollowsTheStream() {
        long stream = driver.createStream(context);
        try (DeviceBuffer<byte[]> from = DeviceBuffer.allocate(byte[].class, 1);
                DeviceBuffer<byte[]> to = DeviceBuffer.allocate(byte[].class, 1);
                DeviceBuffer<byte[]> seen = DeviceBuffer.allocate(byte[].class, 1)) {
            Prequest[] afterFill = {
                self.recvInit(to, 1, MPI.BYTE, 0, 0), self.sendInit(from.on(stream), 1, MPI.BYTE, 0, 0)
            };
            Prequest[] afterRead = {
                self.recvInit(to.on(stream), 1, MPI.BYTE, 0, 0), self.sendInit(from, 1, MPI.BYTE, 0, 0)
            };
            runBehind(stream, () -> cuda.fillAsync(context, stream, from.address(), (byte) 1, 1), afterFill);
            same(to.toArray()[0], (byte) 1);

            from.copyFrom(new byte[] {2});
            runBehind(stream, () -> cuda.copyAsync(context, stream, to.address(), seen.address(), 1), afterRead);
            same(seen.toArray()[0], (byte) 1);
            same(to.toArray()[0], (byte) 2);
        }
    }

    /** Holds some work back until a later message has arrived, by when a transfer that did not wait has ended too. */
    private void runBehind(long stream, Runnable work, Prequest[] transfer) {
        try (DeviceBuffer<long[]> brake = DeviceBuffer.allocatePinned(long[].class, 1);
                DeviceBuffer<byte[]> other = DeviceBuffer.allocate(byte[].class, 2)) {
            ByteBuffer word = brake.asByteBuffer().putLong(0, 0);
            cuda.hold(context, stream, brake.address());
            work.run();
            Prequest.startAll(transfer);
            self.sendRecv(other.slice(0, 1), 1, MPI.BYTE, 0, 1, other.slice(1, 1), 1, MPI.BYTE, 0, 1);
            word.putLong(0, 1);
            Request.waitAll(transfer);
            driver.synchronize(context, stream);
        }
    }

    private void closingSparesTheHeirOfAnAddress() {
        long doomed = cuda.createContext();
        driver.pushContext(doomed);
        DeviceBuffer<int[]> orphan = DeviceBuffer.allocate(int[].class, 1);
        driver.popContext();
        cuda.destroyContext(doomed);
        try (DeviceBuffer<int[]> heir = DeviceBuffer.allocate(int[].class, 1)) {
            same(heir.address(), orphan.address());
            heir.copyFrom(new int[] {7});
            orphan.close();
            same(heir.toArray()[0], 7);
        }
    }
}

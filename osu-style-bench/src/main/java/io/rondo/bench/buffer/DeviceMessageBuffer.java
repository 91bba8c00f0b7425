package io.rondo.bench.buffer;

import static io.rondo.bench.buffer.GpuAllocator.check;

import java.nio.ByteBuffer;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;

/** A buffer on the GPU. */
record DeviceMessageBuffer(CUdeviceptr handle, PatternKernels kernels) implements MessageBuffer.SelfChecking {
    @Override
    public void write(long offset, ByteBuffer chunk) {
        check(JCudaDriver.cuMemcpyHtoD(handle.withByteOffset(offset), Pointer.to(chunk), chunk.limit()));
        // A copy from pageable memory may return before the data has arrived.
        check(JCudaDriver.cuCtxSynchronize());
    }

    @Override
    public void read(long offset, ByteBuffer chunk) {
        check(JCudaDriver.cuMemcpyDtoH(Pointer.to(chunk), handle.withByteOffset(offset), chunk.limit()));
    }

    @Override
    public void fill(long offset, long bytes, TestPattern pattern) {
        kernels.fill(handle.withByteOffset(offset), bytes / Integer.BYTES, pattern);
    }

    @Override
    public long countWrong(long offset, long bytes, TestPattern pattern, ElementType type) {
        return kernels.countWrong(handle.withByteOffset(offset), bytes / Integer.BYTES, pattern, type);
    }
}

package io.rondo.bench.buffer;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemAllocationHandleType;
import jcuda.driver.CUmemAllocationType;
import jcuda.driver.CUmemLocation;
import jcuda.driver.CUmemLocationType;
import jcuda.driver.CUmemPoolProps;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** A rank's GPU, through the driver API and the primary context. Loading this class is what loads JCuda. */
final class GpuAllocator {
    private final CUdevice device = new CUdevice();
    private final PatternKernels kernels = new PatternKernels();
    private final int ordinal;
    private final int count;
    private final List<Runnable> releases = new ArrayList<>();
    private @Nullable CUmemoryPool exportable;

    /** Deals the node's devices out to its ranks in turn. The context stays current until the process ends. */
    GpuAllocator(int localRank) {
        int[] found = {0};
        require(JCudaDriver.cuInit(0));
        require(JCudaDriver.cuDeviceGetCount(found));
        require(found[0] == 0 ? CUresult.CUDA_ERROR_NO_DEVICE : CUresult.CUDA_SUCCESS);
        count = found[0];
        ordinal = localRank % count;
        CUcontext context = new CUcontext();
        require(JCudaDriver.cuDeviceGet(device, ordinal));
        require(JCudaDriver.cuDevicePrimaryCtxRetain(context, device));
        require(JCudaDriver.cuCtxSetCurrent(context));
    }

    String description() {
        byte[] name = new byte[256];
        check(JCudaDriver.cuDeviceGetName(name, name.length, device));
        return "device " + ordinal + " " + new String(name, StandardCharsets.UTF_8).split("\0", 2)[0];
    }

    /** This rank's part of the free memory, when the node has that many ranks. */
    long share(int localRanks) {
        long[] free = {0};
        check(JCudaDriver.cuMemGetInfo(free, new long[1]));
        return free[0] / ((localRanks + count - 1) / count);
    }

    MessageBuffer device(long bytes, DevicePool pool) {
        CUdeviceptr pointer = new CUdeviceptr();
        allocated(
                switch (pool) {
                    case NONE -> JCudaDriver.cuMemAlloc(pointer, bytes);
                    case DEFAULT -> JCudaDriver.cuMemAllocAsync(pointer, bytes, new CUstream());
                    case EXPORTABLE ->
                        JCudaDriver.cuMemAllocFromPoolAsync(pointer, bytes, exportablePool(), new CUstream());
                });
        releases.add(() -> check(JCudaDriver.cuMemFree(pointer)));
        check(JCudaDriver.cuMemsetD8(pointer, (byte) 0, bytes));
        check(JCudaDriver.cuCtxSynchronize());
        return new DeviceMessageBuffer(pointer, kernels);
    }

    MessageBuffer pinned(int bytes) {
        Pointer pointer = new Pointer();
        allocated(JCudaDriver.cuMemHostAlloc(pointer, bytes, 0));
        releases.add(() -> check(JCudaDriver.cuMemFreeHost(pointer)));
        return new HostMessageBuffers.Bytes(pointer, pointer.getByteBuffer(0, bytes));
    }

    void freeAll() {
        releases.forEach(Runnable::run);
        releases.clear();
    }

    private CUmemoryPool exportablePool() {
        if (exportable == null) {
            CUmemPoolProps properties = new CUmemPoolProps();
            properties.allocType = CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED;
            properties.handleTypes = CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
            properties.location = new CUmemLocation(CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE, ordinal);
            exportable = new CUmemoryPool();
            check(JCudaDriver.cuMemPoolCreate(exportable, properties));
        }
        return exportable;
    }

    private static void require(int result) {
        if (result != CUresult.CUDA_SUCCESS) {
            throw BufferAllocator.noGpu(describe(result));
        }
    }

    private static void allocated(int result) {
        if (result == CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
            throw new OutOfMemoryError();
        }
        check(result);
    }

    static void check(int result) {
        if (result != CUresult.CUDA_SUCCESS) {
            throw new IllegalStateException(describe(result));
        }
    }

    private static String describe(int result) {
        return "the CUDA driver reports " + CUresult.stringFor(result);
    }
}

package io.rondo.cuda;

import java.util.Arrays;
import java.util.Objects;

/** An application on the real driver. */
public final class RealCuda implements CudaApplication {
    private static final int ATTACH_GLOBAL = 1;
    private static final int WAIT_UNTIL_AT_LEAST = 0;
    private static final int CAPTURE_RELAXED = 2;
    private static final long VIRTUAL_GRANULE = 2 << 20;

    private final Driver driver = Driver.load();
    private long pool;

    @Override
    public Driver driver() {
        return driver;
    }

    @Override
    public long allocate(long context, Allocator allocator, long bytes) {
        long address = switch (allocator) {
            case PLAIN -> Cuda.ask("cuMemAlloc_v2", context, bytes);
            case POOL -> Cuda.ask("cuMemAllocAsync", context, bytes, Driver.LEGACY_STREAM);
            case EXPORTABLE_POOL ->
                Cuda.ask("cuMemAllocFromPoolAsync", context, bytes, exportablePool(context), Driver.LEGACY_STREAM);
            case VIRTUAL, EXPORTABLE_VIRTUAL ->
                mapVirtual(
                        context,
                        (bytes + VIRTUAL_GRANULE - 1) & -VIRTUAL_GRANULE,
                        allocator == Allocator.VIRTUAL ? 0 : 1);
            case MANAGED -> Cuda.ask("cuMemAllocManaged", context, bytes, ATTACH_GLOBAL);
            case PINNED -> Cuda.ask("cuMemAllocHost_v2", context, bytes);
        };
        driver.synchronize(context, Driver.LEGACY_STREAM);
        return address;
    }

    @Override
    public void free(long context, Allocator allocator, long address) {
        switch (allocator) {
            case VIRTUAL, EXPORTABLE_VIRTUAL -> {
                long bytes = Objects.requireNonNull(driver.describe(address)).size();
                Cuda.run("cuMemUnmap", context, address, bytes);
                Cuda.run("cuMemAddressFree", context, address, 3 * bytes);
            }
            case POOL, EXPORTABLE_POOL -> Cuda.run("cuMemFreeAsync", context, address, Driver.LEGACY_STREAM);
            case PINNED -> Cuda.run("cuMemFreeHost", context, address);
            default -> Cuda.run("cuMemFree_v2", context, address);
        }
    }

    @Override
    public long usedBytes(long context) {
        return Cuda.withCopy(new long[2], freeAndTotal -> {
            Cuda.run("cuMemGetInfo_v2", context, freeAndTotal.address(), freeAndTotal.address() + Long.BYTES);
            return freeAndTotal.getLong(Long.BYTES) - freeAndTotal.getLong(0);
        });
    }

    @Override
    public long createContext() {
        long context = Cuda.ask("cuCtxCreate_v2", 0, 0, 0);
        driver.popContext();
        return context;
    }

    @Override
    public void destroyContext(long context) {
        Cuda.run("cuCtxDestroy_v2", 0, context);
    }

    @Override
    public void fill(long context, long address, byte value, long bytes) {
        Cuda.run("cuMemsetD8_v2", context, address, value & 0xFF, bytes);
    }

    @Override
    public void fillAsync(long context, long stream, long address, byte value, long bytes) {
        Cuda.run("cuMemsetD8Async", context, address, value & 0xFF, bytes, stream);
    }

    @Override
    public void copyAsync(long context, long stream, long from, long to, long bytes) {
        Cuda.run("cuMemcpyAsync", context, to, from, bytes, stream);
    }

    @Override
    public void hold(long context, long stream, long word) {
        Cuda.run("cuStreamWaitValue32_v2", context, stream, word, 1, WAIT_UNTIL_AT_LEAST);
    }

    @Override
    public void capture(long context, long stream, Runnable calls) {
        Cuda.run("cuStreamBeginCapture_v2", context, stream, CAPTURE_RELAXED);
        calls.run();
        long graph = Cuda.withCopy(new long[1], answer -> {
            Cuda.run("cuStreamEndCapture", context, stream, answer.address());
            return answer.getLong(0);
        });
        Cuda.run("cuGraphDestroy", context, graph);
    }

    private long exportablePool(long context) {
        if (pool == 0) {
            // CUmemPoolProps: resident, with a file descriptor, on device 0.
            pool = Cuda.withCopy(
                    Arrays.copyOf(new int[] {1, 1, 1}, 22),
                    what -> Cuda.ask("cuMemPoolCreate", context, what.address()));
        }
        return pool;
    }

    /** Maps only the start of what it reserves, as allocators that grow in place do. */
    private static long mapVirtual(long context, long bytes, int handleTypes) {
        // CUmemAllocationProp: resident, on device 0. CUmemAccessDesc: device 0 reads and writes.
        long handle = Cuda.withCopy(
                new int[] {1, handleTypes, 1, 0, 0, 0, 0, 0},
                where -> Cuda.ask("cuMemCreate", context, bytes, where.address()));
        long address = Cuda.ask("cuMemAddressReserve", context, 3 * bytes);
        Cuda.run("cuMemMap", context, address, bytes, 0, handle);
        Cuda.run("cuMemRelease", context, handle);
        int status = Cuda.withCopy(
                new int[] {1, 0, 3},
                access -> Cuda.attempt("cuMemSetAccess", context, address, bytes, access.address(), 1));
        Cuda.check("cuMemSetAccess", status);
        return address;
    }
}

package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The real driver. The numbers are those of {@code cuda.h}. */
final class NativeDriver implements Driver {
    private static final int POINTER_CONTEXT = 1;
    private static final int POINTER_MEMORY_TYPE = 2;
    private static final int POINTER_ON_DEVICE = 3;
    private static final int POINTER_SYNC_MEMOPS = 6;
    private static final int POINTER_BUFFER_ID = 7;
    private static final int POINTER_IS_MANAGED = 8;
    private static final int POINTER_ORDINAL = 9;
    private static final int POINTER_IPC_CAPABLE = 10;
    private static final int POINTER_RANGE_START = 11;
    private static final int POINTER_RANGE_SIZE = 12;
    private static final int POINTER_MAPPED = 13;
    private static final int MEMORY_TYPE_HOST = 1;
    private static final int DEVICE_MPS_ENABLED = 133;
    private static final int PORTABLE_AND_MAPPED = 3;
    private static final int STREAM_NON_BLOCKING = 1;
    private static final int NOT_READY = 600;
    private static final int CONTEXT_IS_DESTROYED = 709;

    /** The driver clamps it to the highest priority that it has. */
    private static final int FIRST_PRIORITY = -100;

    private static final int TEXT_BYTES = 128;

    private final long push = Cuda.function("cuCtxPushCurrent_v2");
    private final long pop = Cuda.function("cuCtxPopCurrent_v2");
    private final long streamQuery = Cuda.function("cuStreamQuery");
    private final long streamWrite = Cuda.function("cuStreamWriteValue32_v2");
    private final List<Device> devices;
    private final long[] primaries;

    NativeDriver() {
        int status = Cuda.attempt("cuInit", 0);
        if (status != 0) {
            throw ErrorClass.OTHER.error(
                    "GPU memory needs a GPU, and CUDA finds none to use: %s", Cuda.explain(status));
        }
        List<Device> found = new ArrayList<>();
        for (long count = Cuda.ask("cuDeviceGetCount", 0); found.size() < count; ) {
            found.add(device(found.size()));
        }
        devices = List.copyOf(found);
        primaries = new long[found.size()];
    }

    @Override
    public List<Device> devices() {
        return devices;
    }

    @Override
    public boolean reachesPeer(int ordinal, int peerOrdinal) {
        long device = Cuda.ask("cuDeviceGet", 0, ordinal);
        return Cuda.ask("cuDeviceCanAccessPeer", 0, device, Cuda.ask("cuDeviceGet", 0, peerOrdinal)) != 0;
    }

    @Override
    public long currentContext() {
        return Cuda.ask("cuCtxGetCurrent", 0);
    }

    @Override
    public void pushContext(long context) {
        Cuda.check("cuCtxPushCurrent", Cuda.call(push, 0, context, 0, 0, 0, 0));
    }

    @Override
    public void popContext() {
        Cuda.check("cuCtxPopCurrent", Cuda.call(pop, 0, 0, 0, 0, 0, 0));
    }

    @Override
    public synchronized long primaryContext(int ordinal) {
        long device = Cuda.ask("cuDeviceGet", 0, ordinal);
        // Retaining starts the context: the first time, and after the application has reset it.
        if (primaries[ordinal] == 0 || !isPrimaryActive(device)) {
            primaries[ordinal] = Cuda.ask("cuDevicePrimaryCtxRetain", 0, device);
        }
        return primaries[ordinal];
    }

    @Override
    public long allocationId(long address) {
        return Cuda.attribute(POINTER_BUFFER_ID, address);
    }

    @Override
    public @Nullable Allocation describe(long address) {
        long id = allocationId(address);
        if (id == 0) {
            return null;
        }
        MemoryKind kind = kindAt(address);
        long context = Cuda.attribute(POINTER_CONTEXT, address);
        long base = Cuda.attribute(POINTER_RANGE_START, address);
        long end = base + Cuda.attribute(POINTER_RANGE_SIZE, address);
        return new Allocation(
                id,
                base,
                (kind == MemoryKind.DEVICE ? mappedEnd(address, end) : end) - base,
                kind,
                context,
                Math.max(0, (int) Cuda.attribute(POINTER_ORDINAL, address)),
                kind == MemoryKind.DEVICE && Cuda.attribute(POINTER_IPC_CAPABLE, address) != 0);
    }

    @Override
    public long allocate(long context, long bytes) {
        return Cuda.ask("cuMemAlloc_v2", context, bytes);
    }

    @Override
    public void free(long context, long address) {
        release("cuMemFree_v2", context, address);
    }

    @Override
    public long register(long context, Memory host) {
        Cuda.run("cuMemHostRegister_v2", context, host.address(), host.size(), PORTABLE_AND_MAPPED);
        return Cuda.ask("cuMemHostGetDevicePointer_v2", context, host.address());
    }

    @Override
    public void unregister(long context, Memory host) {
        release("cuMemHostUnregister", context, host.address());
    }

    @Override
    public void copy(long context, long stream, long from, long to, long bytes) {
        Cuda.run("cuMemcpyAsync", context, to, from, bytes, stream);
        synchronize(context, stream);
    }

    @Override
    public boolean syncMemops(long context, long base) {
        return Cuda.withCopy(
                new int[] {1},
                yes -> Cuda.attempt("cuPointerSetAttribute", context, yes.address(), POINTER_SYNC_MEMOPS, base) == 0);
    }

    @Override
    public byte @Nullable [] export(long context, long base) {
        byte[] handle = new byte[HANDLE_BYTES];
        return Cuda.getHandle(context, base, handle) == 0 ? handle : null;
    }

    @Override
    public long open(long context, byte[] handle) {
        return Cuda.openHandle(context, handle);
    }

    @Override
    public void close(long context, long address) {
        release("cuIpcCloseMemHandle", context, address);
    }

    @Override
    public String explain(long failure) {
        return Cuda.explain((int) -failure);
    }

    @Override
    public long createStream(long context) {
        return Cuda.ask("cuStreamCreateWithPriority", context, STREAM_NON_BLOCKING, FIRST_PRIORITY);
    }

    @Override
    public void destroyStream(long context, long stream) {
        Cuda.run("cuStreamDestroy_v2", context, stream);
    }

    @Override
    public boolean isIdle(long context, long stream) {
        int status = Cuda.call(streamQuery, context, stream, 0, 0, 0, 0);
        if (status != NOT_READY) {
            Cuda.check("work on the GPU", status);
        }
        return status == 0;
    }

    @Override
    public void synchronize(long context, long stream) {
        Cuda.check("work on the GPU", Cuda.attempt("cuStreamSynchronize", context, stream));
    }

    @Override
    public void writeValue(long context, long stream, long address, int value) {
        Cuda.check("cuStreamWriteValue32", Cuda.call(streamWrite, context, stream, address, value, 0, 0));
    }

    @Override
    public long loadModule(long context, byte[] ptx) {
        return Cuda.withCopy(ptx, text -> Cuda.ask("cuModuleLoadData", context, text.address()));
    }

    @Override
    public void unloadModule(long context, long module) {
        Cuda.run("cuModuleUnload", context, module);
    }

    @Override
    public long kernel(long context, long module, String name) {
        return Cuda.withCopy(
                name.getBytes(StandardCharsets.US_ASCII),
                text -> Cuda.ask("cuModuleGetFunction", context, module, text.address()));
    }

    @Override
    public void launch(long context, long stream, long kernel, int groups, int threads, long[] argument, int words) {
        Cuda.check("cuLaunchKernel", Cuda.launch(context, stream, kernel, groups, threads, argument, words));
    }

    /** The application may be destroying the context on another thread, which releases everything in it. */
    private static void release(String function, long context, long address) {
        int status = Cuda.attempt(function, context, address);
        Cuda.check(function, status == CONTEXT_IS_DESTROYED ? 0 : status);
    }

    /** For virtual memory the driver's range is what was reserved, of which only a part may be mapped. */
    private static long mappedEnd(long address, long rangeEnd) {
        long mapped = address;
        long end = rangeEnd;
        for (long probe = end - 1; end - mapped > 1; probe = (mapped + end) >>> 1) {
            if (Cuda.attribute(POINTER_MAPPED, probe) != 0) {
                mapped = probe;
            } else {
                end = probe;
            }
        }
        return end;
    }

    private static boolean isPrimaryActive(long device) {
        return Cuda.withCopy(new long[2], flagsAndActive -> {
            long at = flagsAndActive.address();
            Cuda.run("cuDevicePrimaryCtxGetState", 0, device, at, at + Long.BYTES);
            return flagsAndActive.getLong(Long.BYTES) != 0;
        });
    }

    private static MemoryKind kindAt(long address) {
        if (Cuda.attribute(POINTER_MEMORY_TYPE, address) != MEMORY_TYPE_HOST
                || Cuda.attribute(POINTER_IS_MANAGED, address) != 0) {
            return MemoryKind.DEVICE;
        }
        // On a few platforms kernels reach registered memory at another address; there it counts as ordinary.
        long onDevice = Cuda.attribute(POINTER_ON_DEVICE, address);
        return onDevice == address || onDevice == 0 ? MemoryKind.PINNED : MemoryKind.NATIVE;
    }

    private static Device device(int ordinal) {
        long device = Cuda.ask("cuDeviceGet", 0, ordinal);
        return new Device(
                ordinal,
                Cuda.ask("cuDeviceGetUuid_v2", 0, NativeDriver::uuid, device),
                text("cuDeviceGetName", device),
                text("cuDeviceGetPCIBusId", device).toLowerCase(Locale.ROOT),
                Cuda.ask("cuDeviceTotalMem_v2", 0, device),
                underMps(device));
    }

    private static UUID uuid(Memory answer) {
        ByteBuffer bytes = answer.asByteBuffer(0, 2 * Long.BYTES).order(ByteOrder.BIG_ENDIAN);
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    private static String text(String function, long device) {
        return Cuda.ask(function, 0, answer -> Cuda.text(answer.address()), TEXT_BYTES, device);
    }

    /** Drivers before CUDA 12.3 cannot tell, and leave the answer at 0. */
    private static boolean underMps(long device) {
        return Cuda.withCopy(new long[1], answer -> {
            Cuda.attempt("cuDeviceGetAttribute", 0, answer.address(), DEVICE_MPS_ENABLED, device);
            return answer.getLong(0) != 0;
        });
    }
}

package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * All that the library asks of CUDA. Contexts, streams, modules and kernels are the driver's own handles. Any thread may
 * call, and a method that is given a context leaves the thread's own as it was. A failure is a {@link RondoException}
 * unless a method says otherwise. Tests on a host without a GPU override every method.
 */
public class Driver {
    public static final int HANDLE_BYTES = 128;

    /** From {@link #open}: the handle holds a descriptor, by which this process cannot map the memory. */
    public static final long DESCRIPTOR_REFUSED = -1_000_000;

    /** From {@link #open}: an earlier mapping of the same addresses has not been closed yet. */
    public static final long ALREADY_MAPPED = -208;

    /** The stream on which the "synchronous" copies of a context run. */
    public static final long LEGACY_STREAM = 0;

    /** Stands for another stream in each thread. */
    public static final long PER_THREAD_STREAM = 2;

    // From cuda.h.
    static final int IPC_HANDLE_BYTES = 64;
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
    private static final int POINTER_HANDLE_TYPES = 14;
    private static final int POINTER_POOL = 17;
    private static final int POINTER_MAPPING_SIZE = 18;
    private static final int POINTER_MAPPING_START = 19;
    private static final int MEMORY_TYPE_HOST = 1;
    private static final int DEVICE_MPS_ENABLED = 133;
    private static final int LINK_HAS_NATIVE_ATOMICS = 3;
    private static final int PORTABLE_AND_MAPPED = 3;
    private static final int STREAM_NON_BLOCKING = 1;
    private static final int NOT_READY = 600;
    private static final int CONTEXT_IS_DESTROYED = 709;

    /** The driver clamps it to the highest priority that it has. */
    private static final int FIRST_PRIORITY = -100;

    private static final int TEXT_BYTES = 128;

    private final List<Device> devices = new ArrayList<>();
    private final DescriptorSharing descriptors = new DescriptorSharing();

    /** The system's driver, unless the class path provides a service that stands in for it. Throws if there is no GPU. */
    public static Driver load() {
        Optional<Provider> provider = ServiceLoader.load(Provider.class, Driver.class.getClassLoader())
                .findFirst();
        if (provider.isPresent()) {
            return provider.get().driver();
        }
        int status = Cuda.attempt("cuInit", 0);
        if (status != 0) {
            throw ErrorClass.OTHER.error(
                    "GPU memory needs a GPU, and CUDA finds none to use: %s", Cuda.explain(status));
        }
        Driver driver = new Driver();
        for (long count = Cuda.ask("cuDeviceGetCount", 0); driver.devices.size() < count; ) {
            driver.devices.add(device(driver.devices.size()));
        }
        return driver;
    }

    public interface Provider {
        Driver driver();
    }

    /** The visible GPUs, by ordinal. */
    public List<Device> devices() {
        return List.copyOf(devices);
    }

    /** Whether one GPU can reach the memory of another directly. */
    public boolean reachesPeer(int ordinal, int peerOrdinal) {
        long device = Cuda.ask("cuDeviceGet", 0, ordinal);
        return Cuda.ask("cuDeviceCanAccessPeer", 0, device, Cuda.ask("cuDeviceGet", 0, peerOrdinal)) != 0;
    }

    /** Whether NVLink joins two GPUs. CUDA does not say so, but no other link has native atomics. */
    public boolean hasNvlink(int ordinal, int peerOrdinal) {
        long device = Cuda.ask("cuDeviceGet", 0, ordinal);
        long peer = Cuda.ask("cuDeviceGet", 0, peerOrdinal);
        return Cuda.ask("cuDeviceGetP2PAttribute", 0, LINK_HAS_NATIVE_ATOMICS, device, peer) != 0;
    }

    /** Loads NCCL from a path, or by a name that the dynamic loader can find. */
    public Nccl nccl(String library) {
        return Nccl.load(library);
    }

    /** The calling thread's context, or 0. */
    public long currentContext() {
        return Cuda.ask("cuCtxGetCurrent", 0);
    }

    /** Makes a context current on the calling thread until {@link #popContext}. */
    public void pushContext(long context) {
        Cuda.check("cuCtxPushCurrent", Cuda.call(Cuda.PUSH_CONTEXT, 0, context, 0, 0, 0, 0));
    }

    public void popContext() {
        Cuda.check("cuCtxPopCurrent", Cuda.call(Cuda.POP_CONTEXT, 0, 0, 0, 0, 0, 0));
    }

    /** The context that the CUDA runtime uses too. Each call retains it until the process ends. */
    public long primaryContext(int ordinal) {
        return Cuda.ask("cuDevicePrimaryCtxRetain", 0, Cuda.ask("cuDeviceGet", 0, ordinal));
    }

    public int ordinalOf(long context) {
        return (int) Cuda.ask("cuCtxGetDevice", context);
    }

    /** The {@link Allocation#id} at an address, or 0 if CUDA does not know it. Fast enough for every message. */
    public long allocationId(long address) {
        return Cuda.attribute(POINTER_BUFFER_ID, address);
    }

    public @Nullable Allocation describe(long address) {
        long id = allocationId(address);
        if (id == 0) {
            return null;
        }
        MemoryKind kind = kindAt(address);
        long context = Cuda.attribute(POINTER_CONTEXT, address);
        long base = Cuda.attribute(POINTER_RANGE_START, address);
        long end = base + Cuda.attribute(POINTER_RANGE_SIZE, address);
        long pool = context == 0 ? Cuda.attribute(POINTER_POOL, address) : 0;
        long exportableBytes = end - base;
        long mapping =
                kind == MemoryKind.DEVICE && (context | pool) == 0 ? Cuda.attribute(POINTER_MAPPING_START, address) : 0;
        if (mapping != 0) {
            // The id is that of one mapping of virtual memory.
            base = mapping;
            exportableBytes = Cuda.attribute(POINTER_MAPPING_SIZE, address);
        }
        boolean exportable = context != 0
                ? Cuda.attribute(POINTER_IPC_CAPABLE, address) != 0
                : (Cuda.attribute(POINTER_HANDLE_TYPES, address) & DescriptorSharing.POSIX_DESCRIPTOR) != 0;
        return new Allocation(
                id,
                base,
                (kind == MemoryKind.DEVICE ? mappedEnd(address, end) : end) - base,
                kind,
                context,
                pool,
                Math.max(0, (int) Cuda.attribute(POINTER_ORDINAL, address)),
                kind == MemoryKind.DEVICE && exportable ? exportableBytes : 0);
    }

    /** Allocates device memory. */
    public long allocate(long context, long bytes) {
        return Cuda.ask("cuMemAlloc_v2", context, bytes);
    }

    /** Waits for all work in the context and blocks its launches meanwhile, as {@link #unregister} and {@link #close} do. */
    public void free(long context, long address) {
        release("cuMemFree_v2", context, address);
    }

    /** Pins host memory, and returns the address at which kernels reach it. */
    public long register(long context, Memory host) {
        Cuda.run("cuMemHostRegister_v2", context, host.address(), host.size(), PORTABLE_AND_MAPPED);
        return Cuda.ask("cuMemHostGetDevicePointer_v2", context, host.address());
    }

    public void unregister(long context, Memory host) {
        release("cuMemHostUnregister", context, host.address());
    }

    /** Copies between any two addresses, after earlier work on the stream, and waits for the end. */
    public void copy(long context, long stream, long from, long to, long bytes) {
        Cuda.run("cuMemcpyAsync", context, to, from, bytes, stream);
        synchronize(context, stream);
    }

    /** Makes later "synchronous" copies into an allocation really finish before they return; false if it cannot. */
    public boolean syncMemops(long context, long base) {
        return Cuda.withCopy(
                new int[] {1},
                yes -> Cuda.attempt("cuPointerSetAttribute", context, yes.address(), POINTER_SYNC_MEMOPS, base) == 0);
    }

    /** The handle by which another process opens an allocation; null if there is none. */
    public byte @Nullable [] export(long context, Allocation allocation) {
        if (!allocation.hasIpcHandle()) {
            return DescriptorSharing.export(context, allocation);
        }
        byte[] handle = new byte[HANDLE_BYTES];
        return Cuda.getHandle(context, allocation.base(), handle) == 0 ? handle : null;
    }

    /** Gives up a handle that nobody will open any more. Until then it may keep freed memory allocated. */
    public void unexport(byte[] handle) {
        if (DescriptorSharing.uses(handle)) {
            DescriptorSharing.unexport(handle);
        }
    }

    /** Maps another process's allocation. Returns its address here, or a negative number for {@link #explain}. */
    public long open(long context, byte[] handle) {
        return DescriptorSharing.uses(handle)
                ? descriptors.open(context, ordinalOf(context), handle)
                : Cuda.openHandle(context, handle);
    }

    /** Undoes {@link #open}. */
    public void close(long context, long address) {
        if (!descriptors.close(context, address)) {
            release("cuIpcCloseMemHandle", context, address);
        }
    }

    public String explain(long failure) {
        return Cuda.explain((int) -failure);
    }

    /** A stream that waits for no other, and goes before them. */
    public long createStream(long context) {
        return Cuda.ask("cuStreamCreateWithPriority", context, STREAM_NON_BLOCKING, FIRST_PRIORITY);
    }

    public void destroyStream(long context, long stream) {
        Cuda.run("cuStreamDestroy_v2", context, stream);
    }

    /** The context of a stream, which for the default streams is the given one. */
    public long contextOf(long stream, long forDefault) {
        return askStream("cuStreamGetCtx", Cuda.CONTEXT_OF_STREAM, forDefault, stream);
    }

    /** Whether work on a stream goes into a graph instead of running. */
    public boolean isCapturing(long context, long stream) {
        return askStream("cuStreamIsCapturing", Cuda.IS_CAPTURING, context, stream) != 0;
    }

    /** Whether a stream has finished all its work. Throws if anything in its context has faulted. */
    public boolean isIdle(long context, long stream) {
        int status = Cuda.call(Cuda.QUERY_STREAM, context, stream, 0, 0, 0, 0);
        if (status != NOT_READY) {
            Cuda.check("work on the GPU", status);
        }
        return status == 0;
    }

    public void synchronize(long context, long stream) {
        Cuda.check("work on the GPU", Cuda.attempt("cuStreamSynchronize", context, stream));
    }

    /** Has a stream write a value once its earlier work is done. */
    public void writeValue(long context, long stream, long address, int value) {
        Cuda.check("cuStreamWriteValue32", Cuda.call(Cuda.WRITE_VALUE, context, stream, address, value, 0, 0));
    }

    /** Has a stream wait until none of some equally spaced words is 0. */
    public void awaitWords(long context, long stream, long first, int stride, int count) {
        Cuda.check("cuStreamBatchMemOp", Cuda.awaitWords(context, stream, first, stride, count));
    }

    public long loadModule(long context, byte[] ptx) {
        return Cuda.withCopy(ptx, text -> Cuda.ask("cuModuleLoadData", context, text.address()));
    }

    public void unloadModule(long context, long module) {
        Cuda.run("cuModuleUnload", context, module);
    }

    public long kernel(long context, long module, String name) {
        return Cuda.withCopy(
                name.getBytes(StandardCharsets.US_ASCII),
                text -> Cuda.ask("cuModuleGetFunction", context, module, text.address()));
    }

    /** Starts a kernel of one argument, of which the first {@code words} are set. They are copied at once. */
    public void launch(long context, long stream, long kernel, int groups, int threads, long[] argument, int words) {
        Cuda.check("cuLaunchKernel", Cuda.launch(context, stream, kernel, groups, threads, argument, words));
    }

    private static long askStream(String name, long function, long context, long stream) {
        long answer = Cuda.askStream(function, context, stream);
        Cuda.check(name, answer < 0 ? (int) -answer : 0);
        return answer;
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
                Cuda.ask("cuDeviceGetUuid_v2", 0, Driver::uuid, device),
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

package io.rondo.bench.buffer;

import com.sun.management.OperatingSystemMXBean;
import io.rondo.usage.CommandException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import mpi.MPI;
import org.jspecify.annotations.Nullable;

/** Hands out one rank's buffers. It opens the GPU when pinned or device memory is first asked for. */
public final class BufferAllocator {
    /** The longest array that every JVM allows. */
    private static final int LONGEST = Integer.MAX_VALUE - 8;

    private final int localRank;
    private final int localRanks;
    private @Nullable GpuAllocator gpu;
    private long allocated;

    /** For the rank that is number {@code localRank} of the {@code localRanks} on its node. */
    public BufferAllocator(int localRank, int localRanks) {
        this.localRank = localRank;
        this.localRanks = localRanks;
    }

    /**
     * A buffer that lasts until {@link #freeAll}.
     *
     * @throws CommandException if there is no such memory, or too little
     */
    public MessageBuffer allocate(BufferKind kind, ElementType type, long bytes) {
        return allocate(kind, type, bytes, DevicePool.NONE);
    }

    /** The same, with device memory from a pool. */
    public MessageBuffer allocate(BufferKind kind, ElementType type, long bytes, DevicePool pool) {
        long size = Math.max(bytes, type.bytes());
        if (size > largestBuffer(kind, type)) {
            throw new CommandException("a buffer of %s is needed, and one in %s memory holds less than %s"
                    .formatted(inUnits(size), kind, inUnits(largestBuffer(kind, type))));
        }
        allocated += size;
        try {
            return switch (kind) {
                case ARRAY -> HostMessageBuffers.array(type, (int) (size / type.bytes()));
                case DIRECT ->
                    HostMessageBuffers.of(ByteBuffer.allocateDirect((int) size).order(ByteOrder.nativeOrder()));
                case MPI -> HostMessageBuffers.of(MPI.newByteBuffer((int) size));
                case PINNED -> gpu().pinned((int) size);
                case DEVICE -> gpu().device(size, pool);
            };
        } catch (OutOfMemoryError e) {
            throw new CommandException("out of %s memory: a rank needs at least %s; choose smaller sizes"
                    .formatted(kind, inUnits(allocated)));
        }
    }

    /** A buffer over memory that the library has allocated. */
    public static MessageBuffer over(ByteBuffer memory) {
        return HostMessageBuffers.of(memory);
    }

    /** Frees what the garbage collector would not. */
    public void freeAll() {
        allocated = 0;
        if (gpu != null) {
            gpu.freeAll();
        }
    }

    public boolean hasGpu() {
        try {
            gpu();
            return true;
        } catch (CommandException e) {
            return false;
        }
    }

    /** The GPU in use, or null if none has been opened. */
    public @Nullable String gpuDescription() {
        return gpu == null ? null : gpu.description();
    }

    /** The bytes that this rank can expect to get if its neighbours ask for as much. */
    public long available(BufferKind kind) {
        if (kind == BufferKind.DEVICE) {
            return gpu().share(localRanks);
        }
        return hostShare(kind);
    }

    public static long largestBuffer(BufferKind kind, ElementType type) {
        return switch (kind) {
            case DEVICE -> Long.MAX_VALUE;
            case ARRAY -> (long) LONGEST * type.bytes();
            case DIRECT, MPI, PINNED -> LONGEST;
        };
    }

    /** A rounded amount of memory, for a message to the user. */
    public static String inUnits(long bytes) {
        boolean large = bytes >= 1L << 30;
        return String.format(Locale.ROOT, large ? "%.1f GiB" : "%.1f MiB", bytes / (large ? 0x1p30 : 0x1p20));
    }

    static CommandException noGpu(String cause) {
        return new CommandException("device and pinned memory need an NVIDIA GPU, and none is usable: " + cause);
    }

    private GpuAllocator gpu() {
        if (gpu == null) {
            try {
                gpu = new GpuAllocator(localRank);
            } catch (LinkageError e) {
                throw noGpu("the CUDA driver (libcuda.so.1) or JCuda could not be loaded");
            }
        }
        return gpu;
    }

    private long hostShare(BufferKind kind) {
        // The bean knows a container's limit. A quarter is left to the system and the JVMs themselves.
        long installed =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        long share = installed / 4 * 3 / localRanks;
        long heap = Runtime.getRuntime().maxMemory();
        return switch (kind) {
            case ARRAY -> Math.min(share, heap / 3 * 2); // large arrays must fit the old generation
            case DIRECT, MPI -> Math.min(share, heap); // by default the JVM allows as much direct memory as heap
            case PINNED, DEVICE -> share;
        };
    }
}

package io.rondo.bench.buffer;

import java.nio.ByteBuffer;
import java.util.Locale;
import mpi.MPI;
import org.jspecify.annotations.Nullable;

/** Hands out one rank's buffers. It opens the GPU when pinned or device memory is first asked for. */
public final class Allocator {
    /** The longest array that every JVM allows. */
    private static final int LONGEST = Integer.MAX_VALUE - 8;

    private final int localRank;
    private final int localRanks;
    private @Nullable Gpu gpu;
    private long allocated;

    /** For the rank that is number {@code localRank} of the {@code localRanks} on its node. */
    public Allocator(int localRank, int localRanks) {
        this.localRank = localRank;
        this.localRanks = localRanks;
    }

    /**
     * A buffer that lasts until {@link #freeAll}.
     *
     * @throws AllocationException if there is no such memory, or too little
     */
    public Storage allocate(Placement placement, ElementType type, long bytes) {
        long size = Math.max(bytes, type.bytes());
        if (size > largestBuffer(placement, type)) {
            throw new AllocationException("a buffer of %s is needed, and one in %s memory holds less than %s"
                    .formatted(inUnits(size), placement, inUnits(largestBuffer(placement, type))));
        }
        allocated += size;
        try {
            return switch (placement) {
                case ARRAY -> HostStorage.array(type, (int) (size / type.bytes()));
                case DIRECT -> HostStorage.of(ByteBuffer.allocateDirect((int) size));
                case MPI -> HostStorage.of(MPI.newByteBuffer((int) size));
                case PINNED -> gpu().pinned((int) size);
                case DEVICE -> gpu().device(size);
            };
        } catch (OutOfMemoryError e) {
            throw new AllocationException("out of %s memory: a rank needs at least %s; choose smaller sizes"
                    .formatted(placement, inUnits(allocated)));
        }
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
        } catch (AllocationException e) {
            return false;
        }
    }

    /** The GPU in use, or null if none has been opened. */
    public @Nullable String gpuDescription() {
        return gpu == null ? null : gpu.description();
    }

    /** The bytes that this rank can expect to get if its neighbours ask for as much. */
    public long available(Placement placement) {
        if (placement == Placement.DEVICE) {
            return gpu().share(localRanks);
        }
        return HostMemory.share(placement, localRanks);
    }

    public static long largestBuffer(Placement placement, ElementType type) {
        return switch (placement) {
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

    static AllocationException noGpu(String cause) {
        return new AllocationException("device and pinned memory need an NVIDIA GPU, and none is usable: " + cause);
    }

    private Gpu gpu() {
        if (gpu == null) {
            try {
                gpu = new Gpu(localRank);
            } catch (LinkageError e) {
                throw noGpu("the CUDA driver (libcuda.so.1) or JCuda could not be loaded");
            }
        }
        return gpu;
    }
}

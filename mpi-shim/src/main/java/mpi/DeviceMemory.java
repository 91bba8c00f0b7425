package mpi;

import io.rondo.cuda.Allocation;
import io.rondo.cuda.Driver;
import io.rondo.cuda.Regions;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.util.concurrent.atomic.AtomicBoolean;

/** The memory that the views of one {@link DeviceBuffer} share. */
final class DeviceMemory {
    /** An array has no address, so it goes to and from the GPU through native memory of at most this size. */
    private static final long PIECE = 4 << 20;

    private final MemoryKind kind;
    private final long context;
    private final long address;
    private final boolean owned;
    private final AtomicBoolean closed = new AtomicBoolean();

    private DeviceMemory(MemoryKind kind, long context, long address, boolean owned) {
        this.kind = kind;
        this.context = context;
        this.address = address;
        this.owned = owned;
    }

    static DeviceMemory allocate(MemoryKind kind, long bytes) {
        return LocalGpu.call("DeviceBuffer.allocate", driver -> {
            long context = LocalGpu.context(driver);
            return new DeviceMemory(kind, context, driver.allocate(context, kind, Math.max(bytes, 1)), true);
        });
    }

    static DeviceMemory wrap(long address, long bytes) {
        return LocalGpu.call("DeviceBuffer.wrap", driver -> {
            Allocation allocation = Allocation.at(driver, address);
            long room = allocation.base() + allocation.size() - address;
            if (bytes > room) {
                throw ErrorClass.BUFFER.error("%d bytes were asked for, but the allocation ends after %d", bytes, room);
            }
            return new DeviceMemory(allocation.kind(), allocation.usableContext(driver), address, false);
        });
    }

    MemoryKind kind() {
        return kind;
    }

    long address() {
        return address;
    }

    boolean isClosed() {
        return closed.get();
    }

    void write(Memory from, long to, long stream) {
        inPieces("DeviceBuffer.copyFrom", from.size(), (driver, piece, done, bytes) -> {
            HostCopy.copy(from, done, piece, 0, bytes);
            driver.copy(context, orDefault(stream), piece.address(), to + done, bytes);
        });
    }

    void read(long from, Memory to, long stream) {
        inPieces("DeviceBuffer.copyTo", to.size(), (driver, piece, done, bytes) -> {
            driver.copy(context, orDefault(stream), from + done, piece.address(), bytes);
            HostCopy.copy(piece, 0, to, done, bytes);
        });
    }

    void close() {
        if (!closed.getAndSet(true) && owned) {
            LocalGpu.run("DeviceBuffer.close", driver -> driver.free(context, kind, address));
        }
    }

    private static long orDefault(long stream) {
        return stream == Regions.NO_STREAM ? Driver.LEGACY_STREAM : stream;
    }

    private static void inPieces(String call, long bytes, PieceCopy copy) {
        LocalGpu.run(call, driver -> {
            Memory piece = Memory.allocate(Math.min(bytes, PIECE));
            try {
                for (long done = 0; done < bytes; done += PIECE) {
                    copy.run(driver, piece, done, Math.min(PIECE, bytes - done));
                }
            } finally {
                piece.free();
            }
        });
    }

    private interface PieceCopy {
        void run(Driver driver, Memory piece, long done, long bytes);
    }
}

package mpi;

import io.rondo.cuda.Allocation;
import io.rondo.cuda.Driver;
import io.rondo.cuda.PointerCache;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.util.concurrent.atomic.AtomicBoolean;

/** The memory that the views of one {@link DeviceBuffer} share. */
final class DeviceMemory {
    /** An array has no address, so it goes to and from the GPU through native memory of at most this size. */
    private static final long PIECE = 4 << 20;

    private static final long BORROWED = -1;

    private final MemoryKind kind;
    private final long context;
    private final long address;

    /** The id of the allocation that closing frees; {@link #BORROWED} for memory that is the application's. */
    private final long ownedId;

    private final AtomicBoolean closed = new AtomicBoolean();

    private DeviceMemory(MemoryKind kind, long context, long address, long ownedId) {
        this.kind = kind;
        this.context = context;
        this.address = address;
        this.ownedId = ownedId;
    }

    static DeviceMemory allocate(MemoryKind kind, long bytes) {
        return LocalGpu.call("DeviceBuffer.allocate", driver -> {
            long context = LocalGpu.context(driver);
            long address = driver.allocate(context, kind, Math.max(bytes, 1));
            return new DeviceMemory(kind, context, address, driver.allocationId(address));
        });
    }

    static DeviceMemory wrap(long address, long offset, long bytes) {
        return LocalGpu.call("DeviceBuffer.wrap", driver -> {
            Allocation allocation = holding(driver, address, offset, bytes);
            return new DeviceMemory(allocation.kind(), allocation.usableContext(driver), address, BORROWED);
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
        inPieces("DeviceBuffer.copyFrom", to, from.size(), (driver, piece, done, bytes) -> {
            HostCopy.copy(from, done, piece, 0, bytes);
            driver.copy(context, orDefault(stream), piece.address(), to + done, bytes);
        });
    }

    void read(long from, Memory to, long stream) {
        inPieces("DeviceBuffer.copyTo", from, to.size(), (driver, piece, done, bytes) -> {
            driver.copy(context, orDefault(stream), from + done, piece.address(), bytes);
            HostCopy.copy(piece, 0, to, done, bytes);
        });
    }

    /** The memory is gone already if its context was destroyed or reset, and its address may be another's by now. */
    void close() {
        if (!closed.getAndSet(true) && ownedId != BORROWED) {
            LocalGpu.run("DeviceBuffer.close", driver -> {
                if (driver.allocationId(address) == ownedId) {
                    driver.free(context, kind, address);
                }
            });
        }
    }

    /** The allocation at an address, which must have room for so many bytes from an offset after that address. */
    private static Allocation holding(Driver driver, long address, long offset, long bytes) {
        Allocation allocation = Allocation.at(driver, address);
        long room = allocation.roomAfter(address, offset);
        if (bytes > room) {
            throw ErrorClass.BUFFER.error("%d bytes were asked for, but the allocation ends after %d", bytes, room);
        }
        return allocation;
    }

    private static long orDefault(long stream) {
        return stream == PointerCache.NO_STREAM ? Driver.LEGACY_STREAM : stream;
    }

    private void inPieces(String call, long start, long bytes, PieceCopy copy) {
        LocalGpu.run(call, driver -> {
            // The driver would take a freed address for ordinary host memory, and touch it.
            holding(driver, address, start - address, bytes);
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

package mpi;

import io.rondo.cuda.Allocation;
import io.rondo.cuda.Driver;
import io.rondo.cuda.PointerCache;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.protocol.StreamQueues;
import io.rondo.transport.cudaipc.Devices;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The memory that the views of one {@link DeviceBuffer} share. Closing only forbids new uses: the memory is freed when
 * the last operation on it has ended, and pinned memory that was viewed as a ByteBuffer when that is unreachable too.
 */
final class DeviceMemory {
    /** An array has no address, so it goes to and from the GPU through native memory of at most this size. */
    private static final long PIECE = 4 << 20;

    /** CUDA pins whole pages, and each only once. No page of Linux's is larger. */
    private static final long PAGE = 64 << 10;

    final long address;
    private final Allocation allocation;
    private final long context;

    /** False for memory that is the application's to free. */
    private final boolean owned;

    private final @Nullable HostPages pages;

    // Guarded by this.
    private int users;
    private boolean closed;

    /** Through which other ranks may have mapped the memory. */
    private @Nullable Devices devices;

    private DeviceMemory(Allocation allocation, long context, long address, boolean owned, @Nullable HostPages pages) {
        this.allocation = allocation;
        this.context = context;
        this.address = address;
        this.owned = owned;
        this.pages = pages;
    }

    static DeviceMemory allocate(long bytes) {
        return LocalGpu.call("DeviceBuffer.allocate", driver -> {
            long context = LocalGpu.context(driver);
            long address = driver.allocate(context, Math.max(bytes, 1));
            return new DeviceMemory(Allocation.at(driver, address), context, address, true, null);
        });
    }

    /** Pins memory of our own, which unlike CUDA's outlasts its context, and can stay when it is unpinned. */
    static DeviceMemory allocatePinned(long bytes) {
        return LocalGpu.call("DeviceBuffer.allocatePinned", driver -> {
            long context = LocalGpu.context(driver);
            HostPages pages = new HostPages(bytes + 2 * PAGE);
            Memory aligned = pages.memory.slice(-pages.memory.address() & (PAGE - 1), Math.max(bytes, 1));
            try {
                driver.register(context, aligned);
            } catch (RondoException e) {
                pages.close();
                throw e;
            }
            return new DeviceMemory(Allocation.at(driver, aligned.address()), context, aligned.address(), true, pages);
        });
    }

    static DeviceMemory wrap(long address, long offset, long bytes) {
        return LocalGpu.call("DeviceBuffer.wrap", driver -> {
            Allocation allocation = holding(driver, address, offset, bytes);
            return new DeviceMemory(allocation, allocation.usableContext(driver), address, false, null);
        });
    }

    boolean isPinned() {
        return allocation.kind() != MemoryKind.DEVICE;
    }

    synchronized void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the DeviceBuffer is closed");
        }
    }

    /** Keeps the memory for an operation. */
    synchronized Lease lease(Devices through) {
        if (closed) {
            throw ErrorClass.BUFFER.error("the DeviceBuffer is closed");
        }
        users++;
        devices = through;
        return new Lease() {
            @Override
            void release(long arrived) {
                endUse(true);
            }
        };
    }

    synchronized ByteBuffer view(long offset, int bytes) {
        requireOpen();
        ByteBuffer view = new Memory()
                .wrapAddress(MemoryKind.PINNED, address + offset, bytes, null)
                .asByteBuffer(0, bytes);
        if (pages != null) {
            pages.keepFor(view);
        }
        return view;
    }

    /** Copies between an array and the memory from an offset on. */
    void copy(Memory array, long offset, long stream, boolean toDevice) {
        beginUse();
        LocalGpu.run(toDevice ? "DeviceBuffer.copyFrom" : "DeviceBuffer.copyTo", driver -> {
            try {
                // The driver would take a freed address for ordinary host memory, and touch it.
                holding(driver, address, offset, array.size());
                copyInPieces(
                        driver,
                        array,
                        address + offset,
                        stream == PointerCache.NO_STREAM ? Driver.LEGACY_STREAM : stream,
                        toDevice);
            } finally {
                endUse(false);
            }
        });
    }

    void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            users++;
        }
        Session session = Library.session;
        if (owned && session != null && session.p2p.streams != null) {
            awaitEnqueuedCalls(session);
        }
        LocalGpu.run("DeviceBuffer.close", driver -> endUse(false));
    }

    /** CUDA would wait for their streams too, but for ever, and would keep other threads from making further calls. */
    private void awaitEnqueuedCalls(Session session) {
        synchronized (this) {
            devices = session.p2p.devices;
        }
        session.progress.enter();
        try {
            if (!Library.finalized) {
                StreamQueues.of(session.p2p).awaitAllPatiently();
            }
        } catch (RondoException finalized) {
            // Finalize waits for them.
        } finally {
            session.progress.exit();
        }
    }

    private synchronized void beginUse() {
        requireOpen();
        users++;
    }

    /** An operation's use ends under the rank's lock, where nothing may wait for the GPU or for peers. */
    private void endUse(boolean inBackground) {
        Devices through;
        synchronized (this) {
            if (--users > 0 || !closed || !owned) {
                return;
            }
            through = devices;
        }
        if (through == null) {
            free();
        } else {
            through.afterUnmapping(allocation, inBackground, this::free);
        }
    }

    private void free() {
        Driver driver = LocalGpu.driver();
        if (pages == null) {
            allocation.free(driver);
            return;
        }
        if (allocation.exists(driver)) {
            driver.unregister(context, new Memory().wrapAddress(MemoryKind.NATIVE, address, 0, null));
        }
        pages.close();
    }

    private void copyInPieces(Driver driver, Memory array, long start, long stream, boolean toDevice) {
        Memory piece = Memory.allocate(Math.min(array.size(), PIECE));
        try {
            for (long done = 0; done < array.size(); done += PIECE) {
                long bytes = Math.min(PIECE, array.size() - done);
                if (toDevice) {
                    HostCopy.copy(array, done, piece, 0, bytes);
                    driver.copy(context, stream, piece.address(), start + done, bytes);
                } else {
                    driver.copy(context, stream, start + done, piece.address(), bytes);
                    HostCopy.copy(piece, 0, array, done, bytes);
                }
            }
        } finally {
            piece.free();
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

    /** Native memory that is freed when it is closed and no ByteBuffer over it is reachable, since none can be revoked. */
    private static final class HostPages {
        private static final Cleaner CLEANER = Cleaner.create();

        /** The collector does not see what views keep alive, so it is run each time that this much was left to it. */
        private static final long BYTES_PER_COLLECTION = 256 << 20;

        private static final AtomicLong LEFT_TO_COLLECTOR = new AtomicLong();

        final Memory memory;
        private final long bytes;
        private final AtomicInteger references = new AtomicInteger(1);

        HostPages(long bytes) {
            if (LEFT_TO_COLLECTOR.get() > BYTES_PER_COLLECTION) {
                LEFT_TO_COLLECTOR.set(0);
                System.gc();
            }
            this.memory = Memory.allocate(bytes);
            this.bytes = bytes;
        }

        void keepFor(ByteBuffer view) {
            references.incrementAndGet();
            CLEANER.register(view, this::release);
        }

        void close() {
            if (!release()) {
                LEFT_TO_COLLECTOR.addAndGet(bytes);
            }
        }

        private boolean release() {
            boolean last = references.decrementAndGet() == 0;
            if (last) {
                memory.free();
            }
            return last;
        }
    }
}

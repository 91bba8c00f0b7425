package io.rondo.transport.cudaipc;

import io.rondo.config.ByteSize;
import io.rondo.cuda.Allocation;
import io.rondo.cuda.Device;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.Driver;
import io.rondo.cuda.GpuContext;
import io.rondo.diagnostics.Notices;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.os.FileHandle;
import io.rondo.os.Linux;
import io.rondo.transport.JobContext;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of this rank's allocations the others keep mapped. Mapping one costs as much as dozens of messages, but a
 * mapping keeps freed memory from returning to the GPU. So an export is revoked when the allocation is freed, and when
 * the cache is over its budget, which bounds what an unnoticed free can hold.
 *
 * <p>Unmapping and freeing wait for all work in a context, and must happen while the program computes. So they are left
 * to a cleanup thread, which also looks for allocations that the application has freed without telling us.
 */
final class ExportCache {
    private static final long CHECK_NANOS = 250_000_000;
    private static final long RETRY_NANOS = 5_000_000;

    /** Unmapping waits for a peer's kernels, which may wait for this rank. After this long it is left to the thread. */
    private static final long UNMAP_PATIENCE_NANOS = 1_000_000_000;

    /** The driver shares small allocations by the block that they lie in. */
    private static final long BLOCK_BYTES = 2 << 20;

    private static final int RECENT = 4096;

    /** Pools hand out memory for a moment, and mapping it costs as much as staging it this often. */
    private static final int USES_BEFORE_A_DESCRIPTOR = 8;

    final ExportTable table;
    private final JobContext job;
    private final Notices notices;
    private final Driver driver;
    private final CudaIpc ipc;

    private final int pipe = (int) Linux.require(Linux.createPipe(), "create a pipe");
    private final Thread cleanup = new Thread(this::cleanUp, "rondo-gpu-cleanup");
    private final int mostEntries;

    /** By allocation id. Only for the rank's own calls, which find a kept export here without the monitor. */
    private final @Nullable Export[] recent = new Export[RECENT];

    private final long[] countedIds = new long[RECENT];
    private final int[] useCounts = new int[RECENT];
    private long uses;

    /** For the cleanup thread: what unmaps or frees memory that nothing uses any more. */
    private final Queue<Runnable> due = new ConcurrentLinkedQueue<>();

    // Guarded by this.
    private final TreeMap<Long, Export> byBase = new TreeMap<>();
    private final BitSet usedSlots = new BitSet();

    /** Those that are freed or about to be, and may still be mapped. */
    private final List<Export> retired = new ArrayList<>();

    private int keptEntries;
    private long keptBytes;
    private volatile boolean closed;

    private static final class Export {
        final Allocation allocation;
        final int slot;
        final byte[] handle;
        volatile boolean kept;
        long lastUse;

        /** What frees the allocation once it is unmapped, if that is left to the cleanup thread. */
        @Nullable
        Runnable free;

        Export(Allocation allocation, int slot, byte[] handle) {
            this.allocation = allocation;
            this.slot = slot;
            this.handle = handle;
        }
    }

    ExportCache(JobContext job, Driver driver, CudaIpc ipc) {
        this.job = job;
        this.notices = job.notices();
        this.driver = driver;
        this.ipc = ipc;
        this.table = new ExportTable(null, job.processes().localSize());
        this.mostEntries = job.settings().get(IpcSettings.CACHE_ENTRIES);
        enrolIn(table);
        cleanup.setDaemon(true);
        cleanup.start();
    }

    /** Lets those who use a table wake the cleanup thread. */
    void enrolIn(ExportTable other) {
        other.enrol(job.processes().localIndex(job.processes().rank), FileHandle.of(pipe));
    }

    void wakeCleanupThread() {
        Linux.signalPipe(pipe);
    }

    /**
     * The slot by which other ranks can map an allocation up to an address; {@link IpcKey#NOT_EXPORTED} if they cannot, or
     * not yet.
     */
    int slotOf(DeviceRegion region, long end) {
        Allocation allocation = region.allocation();
        long id = allocation.id();
        int index = (int) id & (RECENT - 1);
        if (end - allocation.base() > allocation.exportableBytes()
                || (!allocation.hasIpcHandle() && !isWorthADescriptor(id, index))) {
            return IpcKey.NOT_EXPORTED;
        }
        Export export = recent[index];
        if (export == null || export.allocation.id() != id || !export.kept) {
            export = export(allocation, region.gpu());
            if (export == null) {
                return IpcKey.NOT_EXPORTED;
            }
            recent[index] = export;
        }
        export.lastUse = ++uses;
        return export.slot;
    }

    /**
     * Allocates and exports memory that peers must be able to map at once; null if that cannot be done. The place of freed memory
     * that is still mapped is passed over, since a peer with enqueued calls may not unmap it before those have ended.
     */
    @Nullable
    Memory allocateExported(GpuContext gpu, long bytes) {
        Memory block = gpu.tryAllocate(bytes);
        if (block == null) {
            return null;
        }
        Allocation allocation = DeviceRegion.of(block).allocation();
        boolean inTheWay;
        synchronized (this) {
            inTheWay = mustWaitForUnmapping(allocation, Long.MAX_VALUE);
            if (!inTheWay && allocation.hasIpcHandle() && publish(allocation, gpu) != null) {
                return block;
            }
        }
        Memory elsewhere = inTheWay ? allocateExported(gpu, bytes) : null;
        allocation.free(driver);
        return elsewhere;
    }

    /** As {@link Devices#afterUnmapping}. */
    void afterUnmapping(Allocation allocation, boolean inBackground, Runnable free) {
        Export export;
        synchronized (this) {
            export = byBase.get(allocation.base());
            export = export != null && export.allocation.id() == allocation.id() ? export : null;
            if (export != null) {
                retire(export);
            }
        }
        long deadline = System.nanoTime() + (inBackground ? 0 : UNMAP_PATIENCE_NANOS);
        while (export != null && isStillMapped(export) && System.nanoTime() < deadline) {
            LockSupport.parkNanos(20_000);
        }
        synchronized (this) {
            if (export != null && isStillMapped(export)) {
                export.free = free;
                return;
            } else if (inBackground && !closed) {
                leaveToThread(free);
                return;
            }
        }
        if (!ipc.pointers.runUnlessStreamsHeld(free)) {
            leaveToThread(free);
        }
    }

    /** Says that no stream is held any more, which may not last long. */
    void onStreamsFree() {
        if (!due.isEmpty()) {
            wakeCleanupThread();
        }
    }

    /** Leaves nothing mapped, so that the application may free its memory afterwards. */
    void close() {
        synchronized (this) {
            List.copyOf(byBase.values()).forEach(this::retire);
        }
        long deadline = System.nanoTime() + UNMAP_PATIENCE_NANOS;
        while (forgetUnmapped() && System.nanoTime() < deadline) {
            LockSupport.parkNanos(100_000);
        }
        synchronized (this) {
            closed = true;
            retired.forEach(this::forget);
            retired.clear();
            wakeCleanupThread();
        }
        while (cleanup.isAlive()) {
            LockSupport.parkNanos(100_000);
        }
        due.forEach(Runnable::run);

        table.close();
        Linux.close(pipe);
    }

    private boolean isWorthADescriptor(long id, int index) {
        useCounts[index] = countedIds[index] == id ? Math.min(useCounts[index] + 1, USES_BEFORE_A_DESCRIPTOR) : 1;
        countedIds[index] = id;
        return useCounts[index] == USES_BEFORE_A_DESCRIPTOR && !table.areDescriptorsRefused();
    }

    private void leaveToThread(Runnable free) {
        due.add(free);
        wakeCleanupThread();
    }

    private synchronized @Nullable Export export(Allocation allocation, GpuContext gpu) {
        long budget = job.settings().get(IpcSettings.CACHE_BYTES).orElse(shareOf(gpu.device));
        Export export = byBase.get(allocation.base());
        if (export == null || export.allocation.id() != allocation.id()) {
            export = mustWaitForUnmapping(allocation, budget) ? null : publish(allocation, gpu);
        }
        if (export == null || export.kept || mostEntries == 0) {
            return export;
        }
        if (allocation.exportableBytes() <= budget) {
            while (keptEntries >= mostEntries || keptBytes + allocation.exportableBytes() > budget) {
                evictLeastRecentlyUsed();
            }
            setKept(export, true);
        } else if (budget > 0) {
            notices.sayOnce(
                    "cuda_ipc.large",
                    "an allocation of " + ByteSize.format(allocation.exportableBytes())
                            + " is mapped anew for each message; a larger "
                            + IpcSettings.CACHE_BYTES.variable() + " would keep it mapped");
        }
        return export;
    }

    /** The ranks on a GPU share half of it. */
    private long shareOf(Device device) {
        int gpus = driver.devices().size();
        return device.totalBytes() / (2L * ((job.processes().localSize() + gpus - 1) / gpus));
    }

    /**
     * A peer cannot map an allocation while it has a freed one mapped that lay in the same blocks. Nor may a program free
     * mapped memory faster than its peers unmap it.
     */
    private boolean mustWaitForUnmapping(Allocation allocation, long budget) {
        long start = allocation.base() & -BLOCK_BYTES;
        long end = (allocation.base() + allocation.size() + BLOCK_BYTES - 1) & -BLOCK_BYTES;
        Long before = byBase.floorKey(start);
        retireFreed(before == null ? start : before, end);
        forgetUnmapped();
        long heldBytes = 0;
        for (Export freed : retired) {
            heldBytes += freed.allocation.exportableBytes();
            if (heldBytes > budget / 4 || freed.allocation.overlaps(start, end)) {
                return true;
            }
        }
        return false;
    }

    private @Nullable Export publish(Allocation allocation, GpuContext gpu) {
        int slot = usedSlots.nextClearBit(0);
        byte[] handle = slot < ExportTable.SLOTS ? driver.export(gpu.context, allocation) : null;
        if (handle == null) {
            notices.sayOnce(
                    "cuda_ipc.export",
                    "an allocation cannot be shared with other processes; its messages are staged, which is slower");
            return null;
        }
        if (byBase.isEmpty()) {
            wakeCleanupThread();
        }
        Export export = new Export(allocation, slot, handle);
        usedSlots.set(slot);
        byBase.put(allocation.base(), export);
        table.publish(slot, allocation, handle);
        return export;
    }

    private void evictLeastRecentlyUsed() {
        Export oldest = null;
        for (Export export : byBase.values()) {
            if (export.kept && (oldest == null || export.lastUse < oldest.lastUse)) {
                oldest = export;
            }
        }
        if (Objects.requireNonNull(oldest).allocation.exists(driver)) {
            setKept(oldest, false);
        } else {
            retire(oldest);
        }
    }

    private synchronized void retireFreed(long fromBase, long toBase) {
        for (Export export : List.copyOf(byBase.subMap(fromBase, toBase).values())) {
            if (!export.allocation.exists(driver)) {
                retire(export);
            }
        }
    }

    private void retire(Export export) {
        setKept(export, false);
        byBase.remove(export.allocation.base());
        retired.add(export);
    }

    private void setKept(Export export, boolean kept) {
        if (export.kept == kept) {
            return;
        }
        export.kept = kept;
        keptEntries += kept ? 1 : -1;
        keptBytes += kept ? export.allocation.exportableBytes() : -export.allocation.exportableBytes();
        table.setKept(export.slot, kept);
        for (int index = 0; !kept && index < job.processes().localSize() && table.isMapped(export.slot); index++) {
            table.wake(index);
        }
    }

    /** Gives back the slots of retired exports that nobody maps, and returns whether others are left. */
    private synchronized boolean forgetUnmapped() {
        for (int i = retired.size() - 1; i >= 0; i--) {
            if (!table.isMapped(retired.get(i).slot)) {
                forget(retired.remove(i));
            }
        }
        return !retired.isEmpty();
    }

    private void forget(Export export) {
        usedSlots.clear(export.slot);
        driver.unexport(export.handle);
        if (export.free != null) {
            due.add(export.free);
        }
    }

    private synchronized boolean isStillMapped(Export export) {
        return forgetUnmapped() && retired.contains(export);
    }

    private void cleanUp() {
        long lastCheck = System.nanoTime();
        while (!closed) {
            long sleepNanos = CHECK_NANOS;
            try {
                if (System.nanoTime() - lastCheck >= CHECK_NANOS) {
                    lastCheck = System.nanoTime();
                    retireFreed(0, Long.MAX_VALUE);
                }
                forgetUnmapped();
                boolean stillInUse = ipc.collectRevoked(due);
                for (boolean may = true; may && !due.isEmpty(); ) {
                    may = ipc.pointers.mayStopGpus()
                            && ipc.pointers.runUnlessStreamsHeld(
                                    () -> due.remove().run());
                }
                sleepNanos = stillInUse || !due.isEmpty() ? RETRY_NANOS : sleepNanos();
            } catch (RondoException e) {
                notices.say("cannot give GPU memory back: " + e.getMessage());
            }
            Linux.awaitReadable(new int[] {pipe}, 1, sleepNanos);
            Linux.drainPipe(pipe);
        }
    }

    /** With nothing exported there is nothing to look for until the thread is woken. */
    private synchronized long sleepNanos() {
        return byBase.isEmpty() ? TimeUnit.DAYS.toNanos(1) : CHECK_NANOS;
    }
}

package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;

/**
 * What the library keeps in one CUDA context. That is the context of the application's memory rather than one of our
 * own, because a GPU serves contexts by turns and each change costs more than a hundred microseconds.
 */
public final class GpuContext {
    private static final int POLLS_BETWEEN_FAULT_CHECKS = 1 << 14;

    private final Driver driver;
    private final Device device;
    private final long context;
    private final long groupCounter;
    private final long groupCounterId;
    private final GpuFlags signals = GpuFlags.create();
    private final long signalsOnDevice;
    private final KernelModules modules;
    private final CopyStream copyStream;
    private final ReduceKernel reducer;
    private long reportedTicket;
    private long lastGate;

    /** Every gate up to this one has opened, and a poll has reported it. */
    private long reportedGate;

    private int pollsInVain;

    GpuContext(Driver driver, Device device, long context) {
        this.driver = driver;
        this.device = device;
        this.context = context;
        groupCounter = driver.allocate(context, MemoryKind.DEVICE, Integer.BYTES);
        groupCounterId = driver.allocationId(groupCounter);
        signalsOnDevice = driver.register(context, signals.memory());
        modules = new KernelModules(driver, context);
        copyStream = new CopyStream(this, modules, groupCounter, signalsOnDevice + GpuFlags.TICKET_OFFSET);
        reducer = new ReduceKernel(copyStream, modules);
    }

    public Driver driver() {
        return driver;
    }

    public Device device() {
        return device;
    }

    public long context() {
        return context;
    }

    public GpuFlags signals() {
        return signals;
    }

    public CopyStream copyStream() {
        return copyStream;
    }

    public ReduceKernel reducer() {
        return reducer;
    }

    /** False once the application has destroyed or reset the context, and with it all that we had there. */
    public boolean isAlive() {
        return driver.allocationId(groupCounter) == groupCounterId;
    }

    /** Allocates device or pinned memory for the library's own use. */
    public Memory allocate(MemoryKind kind, long bytes) {
        return new Memory().wrapAddress(kind, driver.allocate(context, kind, bytes), bytes, null);
    }

    /** Allocates device memory that serves wherever a buffer of the application's does. */
    public Memory allocateBuffer(long bytes) {
        long address = driver.allocate(context, MemoryKind.DEVICE, bytes);
        DeviceRegion region = new DeviceRegion(Allocation.at(driver, address), this);
        return new Memory().wrapAddress(MemoryKind.DEVICE, address, bytes, region);
    }

    /** Frees what {@link #allocate} or {@link #allocateBuffer} returned. */
    public void free(Memory memory) {
        if (isAlive()) {
            driver.free(context, memory.kind(), memory.address());
        }
        memory.clear();
    }

    /** Lets kernels reach host memory, at the address that this returns. */
    public long pin(Memory host) {
        return driver.register(context, host);
    }

    /** Undoes {@link #pin}, once the lane has finished with the memory. */
    public void unpin(Memory host) {
        if (isAlive()) {
            copyStream.drain();
            driver.unregister(context, host);
        }
    }

    /** Waits for one of this GPU's gates. */
    public void await(long gate) {
        while (!signals.isOpen(gate)) {
            waitedInVain();
            Thread.yield();
        }
    }

    /** A gate that opens when a stream has done all that was queued on it so far. */
    long gateAfter(long stream) {
        if (driver.isIdle(context, stream)) {
            return 0;
        }
        long gate = lastGate + 1;
        await(Math.max(0, gate - GpuFlags.GATES));
        if (!driver.storeWhenReached(context, stream, signalsOnDevice + GpuFlags.gateOffset(gate), gate)) {
            driver.synchronize(context, stream);
            return 0;
        }
        lastGate = gate;
        return gate;
    }

    /** Launches what was queued, and returns whether it did or the GPU has come further since the last call. */
    boolean poll() {
        if (!isBusy()) {
            return false;
        }
        boolean queued = copyStream.flushUnlessGrowing();
        long before = reportedTicket + reportedGate;
        reportedTicket = signals.finishedTicket();
        while (reportedGate < lastGate && signals.isOpen(reportedGate + 1)) {
            reportedGate++;
        }
        if (queued || reportedTicket + reportedGate > before) {
            pollsInVain = 0;
            return true;
        }
        waitedInVain();
        return false;
    }

    /** Whether a later {@link #poll} will have news, which nothing else would wake this rank for. */
    boolean isBusy() {
        return reportedTicket < copyStream.ticket() || reportedGate < lastGate;
    }

    void close() {
        boolean alive = isAlive();
        for (long gate = reportedGate + 1; alive && gate <= lastGate; gate++) {
            await(gate);
        }
        copyStream.close(alive);
        reducer.close();
        if (alive) {
            modules.close();
            driver.unregister(context, signals.memory());
            driver.free(context, MemoryKind.DEVICE, groupCounter);
        }
        signals.close();
    }

    private void waitedInVain() {
        if (++pollsInVain % POLLS_BETWEEN_FAULT_CHECKS == 0) {
            if (!isAlive()) {
                throw ErrorClass.OTHER.error("a CUDA context was destroyed, or faulted, while a message was using it");
            }
            copyStream.checkForFault();
        }
    }
}

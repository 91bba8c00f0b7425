package io.rondo.transport.cudaipc;

import io.rondo.cuda.Allocation;
import io.rondo.cuda.CudaPointer;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.Download;
import io.rondo.cuda.Driver;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.JCudaObjects;
import io.rondo.cuda.PointerCache;
import io.rondo.cuda.Upload;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.JobContext;
import io.rondo.transport.Pollable;
import io.rondo.transport.ZeroCopyPath;
import java.nio.Buffer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that messages need from this rank's GPUs. It loads no CUDA until it is shown a pointer of CUDA's. Its methods run
 * under the rank's lock, on any thread, with any CUDA context current or none, and never wait for the GPU.
 */
public final class Devices implements Pollable, AutoCloseable {
    private final JobContext job;
    private final boolean ipcAllowed;
    private final @Nullable Supplier<Driver> otherDriver;
    /** While a call's buffers are being wrapped, the stream that it is enqueued on, if any. */
    public @Nullable ApplicationStream enqueuingOn;

    private @Nullable JCudaObjects jcuda;
    private @Nullable CudaIpc ipc;
    private @Nullable BounceClient bounce;
    private @Nullable JointLaunch joint;

    public Devices(JobContext job, boolean ipcAllowed) {
        this(job, ipcAllowed, null);
    }

    /** Works on a driver other than the process's own, if one is given. */
    public Devices(JobContext job, boolean ipcAllowed, @Nullable Supplier<Driver> otherDriver) {
        this.job = job;
        this.ipcAllowed = ipcAllowed;
        this.otherDriver = otherDriver;
    }

    /**
     * Points a span at what a device pointer points to, up to the end of its allocation.
     *
     * @return false, with nothing changed and no CUDA loaded, if the object is no such pointer
     */
    public boolean tryWrap(Object pointer, Memory into) {
        if (pointer instanceof CudaPointer own) {
            wrap(own, into);
            return true;
        }
        JCudaObjects reader = jcuda != null && jcuda.reads(pointer) ? jcuda : JCudaObjects.readerOf(pointer);
        if (reader == null) {
            return false;
        }
        jcuda = reader;
        long address = reader.address(pointer);
        long offset = reader.offset(pointer);
        if (address != 0) {
            wrap(new CudaPointer(address, offset, Long.MAX_VALUE, PointerCache.NO_STREAM), into);
        } else {
            wrapHost(reader.buffer(pointer), offset, into);
        }
        return true;
    }

    /** A stream to enqueue calls on. The context counts only for the default streams. */
    public ApplicationStream stream(Driver driver, long handle, long context) {
        return new ApplicationStream(ipc(), ipc().pointers.gpuOf(driver.contextOf(handle, context)), handle);
    }

    /**
     * From now on a thread tells of a copy or a poll that has stood still for so long while a stream waits in an enqueued call, and
     * another of a fault on the GPU.
     */
    public void watchLaunches(long limitNanos, LongSupplier runningPoll, Consumer<RondoException> onDeadlock) {
        ipc().watchLaunches(new LaunchWatch(limitNanos, runningPoll, onDeadlock));
    }

    /** See {@link #setStreamsHeld}. It needs no lock. */
    public boolean areStreamsHeld() {
        CudaIpc active = ipc;
        return active != null && active.pointers.areStreamsHeld();
    }

    /** Says whether any stream has yet to pass an enqueued call. Meanwhile no memory is freed or unmapped. */
    public void setStreamsHeld(boolean held) {
        ipc().pointers.setStreamsHeld(held);
        if (!held) {
            ipc().exports.onStreamsFree();
        }
    }

    /** The path for a transfer with this peer in which either buffer is on a device; null if they share no node. */
    public @Nullable ZeroCopyPath pathTo(int peer) {
        return ipcAllowed && job.processes().isLocal(peer) ? ipc().pathTo(peer) : null;
    }

    /** As {@link #pathTo}, for pageable memory of ours and what the peer has exposed. It loads no CUDA. */
    public @Nullable ZeroCopyPath pageablePathTo(int peer) {
        if (!ipcAllowed || !job.processes().isLocal(peer) || peer == job.processes().rank) {
            return null;
        }
        if (bounce == null) {
            bounce = new BounceClient(job);
        }
        return bounce;
    }

    /** A means to reach the device buffers of the node's other ranks; null if CUDA IPC is not allowed. */
    public @Nullable PeerBuffers newPeerBuffers() {
        return ipcAllowed
                ? new PeerBuffers(
                        ipc(), job.settings().get(IpcSettings.DELEGATE).orElse(true))
                : null;
    }

    /** Null if CUDA IPC is not allowed, or if each rank is to drive its GPU itself. */
    public @Nullable JointLaunch jointLaunch() {
        if (joint == null
                && ipcAllowed
                && job.settings().get(IpcSettings.DELEGATE).orElse(true)) {
            joint = new JointLaunch(ipc());
        }
        return joint;
    }

    /** Scratch memory on the GPU of a buffer, or on any that this rank uses; null if there is no GPU or no room. */
    public @Nullable Memory takeScratch(Memory beside, long bytes) {
        GpuContext gpu = beside.onDevice() ? DeviceRegion.of(beside).gpu() : ipc == null ? null : ipc.anyGpu();
        return gpu == null ? null : gpu.takeScratch(bytes);
    }

    public void giveScratch(Memory block) {
        DeviceRegion.of(block).gpu().giveScratch(block);
    }

    /** Starts to bring the first {@code bytes} of the packed form of a device payload to the host. */
    public Download read(Payload payload, long bytes) {
        return new Download(ipc().stagingOf(payload), payload, bytes);
    }

    /** Prepares to fill the first {@code bytes} of the packed form of a device payload from the host. */
    public Upload write(Payload payload, long bytes) {
        return new Upload(ipc().stagingOf(payload), payload, bytes);
    }

    /**
     * Has the other ranks unmap an allocation, and then runs what frees it. Unlike the other methods this needs no lock,
     * and waits for them unless {@code inBackground}.
     */
    public void afterUnmapping(Allocation allocation, boolean inBackground, Runnable free) {
        CudaIpc active = ipc;
        if (active == null) {
            free.run();
        } else {
            active.exports.afterUnmapping(allocation, inBackground, free);
        }
    }

    @Override
    public boolean poll() {
        boolean bounced = bounce != null && bounce.poll();
        return (ipc != null && ipc.poll()) || bounced;
    }

    /** Whether a copy or an event is under way. Polls are needed until none is. */
    @Override
    public boolean isPending() {
        return (ipc != null && ipc.isPending()) || (bounce != null && bounce.isPending());
    }

    /** A GPU rings no doorbell. */
    @Override
    public int prepareToSleep() {
        boolean onGpu = (ipc != null && ipc.isPending()) || (bounce != null && bounce.needsPolls());
        return onGpu ? STAY_AWAKE : NO_DESCRIPTOR;
    }

    @Override
    public void close() {
        if (ipc != null) {
            ipc.close();
            ipc = null;
        }
        if (bounce != null) {
            bounce.close();
            bounce = null;
        }
    }

    private void wrap(CudaPointer pointer, Memory into) {
        if (enqueuingOn == null) {
            ipc().pointers.wrap(pointer, into);
        } else {
            ipc().pointers.wrapEnqueued(pointer, enqueuingOn.gpu, enqueuingOn.handle, into);
        }
    }

    private CudaIpc ipc() {
        if (ipc == null) {
            Driver driver = otherDriver == null ? Driver.load() : otherDriver.get();
            ipc = new CudaIpc(job, driver, ipcAllowed, System::nanoTime);
        }
        return ipc;
    }

    /** A pointer to nothing becomes an empty span, which serves for a count of 0. */
    private static void wrapHost(@Nullable Buffer buffer, long offset, Memory into) {
        if (buffer == null || !into.tryWrap(buffer)) {
            into.wrapAddress(MemoryKind.NATIVE, 0, 0, null);
        } else if (offset < 0 || offset > into.size()) {
            throw ErrorClass.BUFFER.error("the pointer lies at offset %d of a buffer of %d bytes", offset, into.size());
        } else {
            into.wrap(into, offset, into.size() - offset);
        }
    }
}

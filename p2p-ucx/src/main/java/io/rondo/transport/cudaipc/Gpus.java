package io.rondo.transport.cudaipc;

import io.rondo.cuda.CudaPointer;
import io.rondo.cuda.Download;
import io.rondo.cuda.Driver;
import io.rondo.cuda.JCudaObjects;
import io.rondo.cuda.PointerCache;
import io.rondo.cuda.Upload;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.JobContext;
import io.rondo.transport.ZeroCopyPath;
import java.nio.Buffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** This rank's GPUs. Until it is shown a pointer of CUDA's it is an empty shell, and polling it costs two tests. */
public final class Gpus implements Devices {
    private final JobContext job;
    private final boolean ipcAllowed;
    private final @Nullable Supplier<Driver> otherDriver;
    private @Nullable JCudaObjects jcuda;
    private @Nullable ActiveGpus active;
    private @Nullable BounceClient bounce;

    private Gpus(JobContext job, boolean ipcAllowed, @Nullable Supplier<Driver> otherDriver) {
        this.job = job;
        this.ipcAllowed = ipcAllowed;
        this.otherDriver = otherDriver;
    }

    /** Loads nothing of CUDA. */
    public static Devices open(JobContext job, boolean ipcAllowed) {
        return new Gpus(job, ipcAllowed, null);
    }

    /** As {@link #open(JobContext, boolean)}, but on a driver other than the process's own. */
    public static Devices open(JobContext job, boolean ipcAllowed, Supplier<Driver> driver) {
        return new Gpus(job, ipcAllowed, driver);
    }

    @Override
    public boolean tryWrap(Object pointer, Memory into) {
        if (pointer instanceof CudaPointer own) {
            active().regions().wrap(own.address(), own.offset(), own.stream(), into);
            into.wrap(into, 0, Math.min(own.bytes(), into.size()));
            return true;
        }
        JCudaObjects reader = jcuda != null && jcuda.reads(pointer) ? jcuda : JCudaObjects.readerOf(pointer);
        if (reader == null) {
            return false;
        }
        jcuda = reader;
        long address = reader.address(pointer);
        if (address != 0) {
            active().regions().wrap(address, reader.offset(pointer), PointerCache.NO_STREAM, into);
        } else {
            wrapHost(reader.buffer(pointer), reader.offset(pointer), into);
        }
        return true;
    }

    @Override
    public @Nullable ZeroCopyPath pathTo(int peer) {
        return ipcAllowed && job.processes().isLocal(peer) ? active().ipc().pathTo(peer) : null;
    }

    @Override
    public @Nullable ZeroCopyPath pageablePathTo(int peer) {
        if (!ipcAllowed
                || !job.processes().isLocal(peer)
                || peer == job.processes().rank()) {
            return null;
        }
        if (bounce == null) {
            bounce = new BounceClient(job);
        }
        return bounce.path();
    }

    @Override
    public @Nullable PeerBuffers newWindows() {
        return ipcAllowed ? active().ipc().newWindows() : null;
    }

    @Override
    public Download read(Payload payload, long bytes) {
        return active().stageOf(payload).read(payload, bytes);
    }

    @Override
    public Upload write(Payload payload, long bytes) {
        return active().stageOf(payload).write(payload);
    }

    @Override
    public boolean poll() {
        boolean bounced = bounce != null && bounce.poll();
        return (active != null && active.poll()) || bounced;
    }

    @Override
    public int prepareToSleep() {
        if (bounce != null && bounce.prepareToSleep() == STAY_AWAKE) {
            return STAY_AWAKE;
        }
        return active == null ? NO_DESCRIPTOR : active.prepareToSleep();
    }

    @Override
    public void close() {
        if (active != null) {
            active.close();
            active = null;
        }
        if (bounce != null) {
            bounce.close();
            bounce = null;
        }
    }

    private ActiveGpus active() {
        if (active == null) {
            active = new ActiveGpus(job, otherDriver == null ? Driver.load() : otherDriver.get());
        }
        return active;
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

package io.rondo.transport.cudaipc;

import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.GpuContext;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.transport.JobContext;
import io.rondo.transport.Pollable;
import io.rondo.transport.ZeroCopyPath;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's copies to and from the GPU memory of its node. A transfer is mapped, waits for the application's earlier
 * work on both buffers, and then runs here or on a rank that shares the GPU. Those that run here are only queued on
 * their lanes, which the caller polls next.
 */
public final class CudaIpc implements Pollable, AutoCloseable {
    private final JobContext job;
    private final LongSupplier nanoClock;
    private final Optional<Boolean> delegate;
    private final ZeroCopyPath toSelf;
    private final ZeroCopyPath toOthers;
    private final NodePeers members;
    private final BounceServer bounces;
    private final List<CopyEngine> engines = new ArrayList<>();
    private final PeerFlags signals = new PeerFlags();
    private final ArrayDeque<IpcCopy> gated = new ArrayDeque<>();
    private final IpcKey key = new IpcKey();
    private @Nullable Offload team;

    /** The clock measures how long a job has waited for another rank. */
    public CudaIpc(JobContext job, LongSupplier nanoClock) {
        this.job = job;
        this.nanoClock = nanoClock;
        this.delegate = job.settings().get(IpcSettings.DELEGATE);
        this.toSelf = new IpcPath(this, job, true);
        this.toOthers = new IpcPath(this, job, false);
        this.members = new NodePeers(job);
        this.bounces = new BounceServer(members, this::gpuOf);
    }

    /** The path to a rank of this node. */
    public ZeroCopyPath pathTo(int peer) {
        return peer == job.processes().rank() ? toSelf : toOthers;
    }

    /** One kernel for a whole collective is the quickest under MPS too, so only the setting rules that out. */
    public PeerBuffers newWindows() {
        return new PeerBuffers(this, job.processes().rank(), delegate.orElse(true));
    }

    @Override
    public boolean poll() {
        boolean any = bounces.poll();
        for (int waiting = gated.size(); waiting > 0; waiting--) {
            IpcCopy transfer = gated.removeFirst();
            any |= dispatch(transfer, transfer.peerKey(key));
        }
        if (team != null) {
            any |= team.poll();
        }
        for (int i = 0; i < engines.size(); i++) {
            any |= engines.get(i).poll();
        }
        return any;
    }

    @Override
    public int prepareToSleep() {
        boolean busy = !gated.isEmpty() || (team != null && team.isBusy());
        for (int i = 0; i < engines.size(); i++) {
            busy |= engines.get(i).isBusy();
        }
        return busy ? STAY_AWAKE : NO_DESCRIPTOR;
    }

    @Override
    public void close() {
        if (team != null) {
            team.close();
        }
        engines.forEach(CopyEngine::close);
        bounces.close();
        signals.close();
    }

    /** A rank joins the team of the first GPU whose device memory it moves. */
    CopyEngine engineOf(GpuContext gpu, boolean forDeviceMemory) {
        CopyEngine engine = engineOf(gpu);
        if (team == null && forDeviceMemory && delegate.orElse(!gpu.device().underMps())) {
            team = new Offload(members, engine, signals, nanoClock);
        }
        return engine;
    }

    /** Returns false if this rank cannot reach both ends. Only if it can is it sure that somebody will run the copy. */
    boolean start(IpcCopy transfer) {
        if (!transfer.engine.reach(transfer.peerKey(key), transfer.peerEnd())) {
            transfer.clear();
            transfer.engine.recycle(transfer);
            return false;
        }
        dispatch(transfer, key);
        return true;
    }

    CopyEngine engineOf(GpuContext gpu) {
        for (int i = 0; i < engines.size(); i++) {
            if (engines.get(i).gpu().equals(gpu)) {
                return engines.get(i);
            }
        }
        CopyEngine engine = new CopyEngine(job, gpu);
        engines.add(engine);
        return engine;
    }

    /** A destroyed context's handle may be given out again, so the latest counts. */
    private GpuContext gpuOf(long context) {
        for (int i = engines.size() - 1; i >= 0; i--) {
            if (engines.get(i).gpu().context() == context) {
                return engines.get(i).gpu();
            }
        }
        throw ErrorClass.INTERN.error("a rank asks for GPU memory that was never exposed");
    }

    private boolean dispatch(IpcCopy transfer, IpcKey theirs) {
        DeviceRegion own = transfer.ownRegion();
        if (!own.isReady() || !signals.isReady(theirs)) {
            gated.addLast(transfer);
            return false;
        }
        if (team == null || !theirs.isMappable() || own.handle() == null || !team.submit(transfer)) {
            transfer.engine.run(transfer);
        }
        return true;
    }
}

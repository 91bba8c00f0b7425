package io.rondo.transport.cudaipc;

import io.rondo.cuda.Arena;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.Driver;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.PointerCache;
import io.rondo.cuda.StagingPool;
import io.rondo.cuda.StreamResources;
import io.rondo.datatype.Payload;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.JobContext;
import io.rondo.transport.ZeroCopyPath;
import io.rondo.transport.ZeroCopyPath.Registration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.UUID;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's copies to and from the GPU memory of its node. A copy is mapped, waits for the application's earlier work on
 * both buffers, and then runs here or is offloaded to a rank that shares the GPU.
 */
final class CudaIpc implements StagingPool.Offloader {
    /** Stand-ins take at most this part of a GPU's memory. Further messages go through the host. */
    private static final int STAND_IN_SHARE = 32;

    final PointerCache pointers;
    final ExportCache exports;
    final NodePeers peers;

    /** Null until calls are enqueued. */
    @Nullable
    LaunchWatch launchWatch;

    private final JobContext job;
    private final int rank;
    private final boolean ipcAllowed;
    private final LongSupplier nanoClock;

    private final OffloadServer server;
    private final ZeroCopyPath toSelf = new Path(true);
    private final ZeroCopyPath toOthers = new Path(false);

    private final ArrayDeque<IpcCopy> awaitingStreams = new ArrayDeque<>();
    private final ArrayDeque<IpcCopy> spareCopies = new ArrayDeque<>();
    private final ArrayDeque<Exposed> spareRegistrations = new ArrayDeque<>();

    /** One for each context, oldest first. The cleanup thread reads it too. */
    private volatile MappingCache[] caches = {};

    private @Nullable OffloadClient client;
    private @Nullable ControlSegment controlSegment;
    private boolean offloadDecided;
    private long standInBytes;

    /** The clock measures how long a batch has waited for another rank, and how long ago a mapping failed. */
    CudaIpc(JobContext job, Driver driver, boolean ipcAllowed, LongSupplier nanoClock) {
        this.job = job;
        this.rank = job.processes().rank;
        this.ipcAllowed = ipcAllowed;
        this.nanoClock = nanoClock;
        this.peers = new NodePeers(job);
        this.exports = new ExportCache(job, driver, this);
        this.pointers = new PointerCache(
                driver, allocation -> exports.afterUnmapping(allocation, true, () -> allocation.free(driver)));
        this.server = new OffloadServer(this, peers);
        peers.own.post(NodePeers.EXPORTS, exports.table.handle());
    }

    /** The path to a rank of this node. */
    ZeroCopyPath pathTo(int peer) {
        return peer == rank ? toSelf : toOthers;
    }

    StreamResources streamResources(GpuContext gpu) {
        return gpu.forStreams(bytes -> ipcAllowed ? exports.allocateExported(gpu, bytes) : null);
    }

    /** Made on first use, and names the staging memory of that context. */
    ControlSegment controlSegment(StreamResources resources) {
        if (controlSegment == null) {
            IpcKey staging = new IpcKey();
            staging.slot = IpcKey.NOT_EXPORTED;
            if (resources.onGpu != null) {
                describe(resources.onGpu.memory, staging);
            }
            controlSegment = new ControlSegment(staging, peers.size());
            peers.own.post(NodePeers.CONTROL, controlSegment.shared.handle);
        }
        return controlSegment;
    }

    void watchLaunches(@Nullable LaunchWatch watch) {
        if (launchWatch != null) {
            launchWatch.close();
        }
        launchWatch = watch;
    }

    /** Whether a rank's messages may go through CUDA IPC. */
    boolean serves(int worldRank) {
        return ipcAllowed && job.processes().isLocal(worldRank);
    }

    StagingPool stagingOf(Payload payload) {
        return DeviceRegion.of(payload.memory).gpu().staging(this);
    }

    /**
     * Opens a span to the node's ranks, through a stand-in if they cannot map it and {@code mayStage}; null if it cannot.
     *
     * @param withinRank whether only this rank will use the key
     */
    @Nullable
    Exposed expose(Memory local, boolean withinRank, boolean mayStage) {
        if (!(local.owner() instanceof DeviceRegion region)) {
            return null;
        }
        Exposed exposed = spareRegistrations.pollLast();
        exposed = exposed != null ? exposed : new Exposed();
        cacheFor(local, region);
        if (describe(local, exposed.key) || withinRank || (mayStage && exposed.stage(local, region.gpu()))) {
            return exposed;
        }
        spareRegistrations.addLast(exposed);
        return null;
    }

    @Override
    public boolean tryOffload(Memory device, StagingPool pool, long offset, boolean toDevice, Completion done) {
        IpcCopy copy = newCopy(device, DeviceRegion.of(device), !toDevice, done);
        copy.remote.describeHost(rank, pool.segment, offset);
        copy.remote.mappedAddress = pool.addressOf(offset);
        if (client != null && client.trySubmit(copy)) {
            return true;
        }
        copy.recycle();
        return false;
    }

    /** Launches last, so that all that became ready in this round goes out together. */
    boolean poll() {
        // A claimed batch must be launched at once, so claiming waits for the end of a burst of this rank's own copies.
        boolean any = (client != null && client.isInBurst()) || server.poll();
        if (!any && client != null) {
            client.awaitAnnouncedBatch();
        }
        for (int left = awaitingStreams.size(); left > 0; left--) {
            any |= dispatch(awaitingStreams.removeFirst());
        }

        any |= client != null && client.poll();
        return pointers.poll() || any;
    }

    boolean isPending() {
        return pointers.isPending() || !awaitingStreams.isEmpty() || (client != null && client.isPending());
    }

    void close() {
        watchLaunches(null);
        peers.own.leave();
        for (MappingCache cache : caches) {
            cache.close();
        }
        exports.close();

        if (client != null) {
            client.close();
        }
        server.close();
        peers.close();
        pointers.close();
        if (controlSegment != null) {
            controlSegment.shared.close();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    MappingCache cacheOf(GpuContext gpu) {
        MappingCache[] known = caches;
        for (MappingCache cache : known) {
            if (cache.gpu == gpu) {
                return cache;
            }
        }
        MappingCache[] more = Arrays.copyOf(known, known.length + 1);
        more[known.length] = new MappingCache(job, gpu, peers, exports, nanoClock);
        caches = more;
        if (known.length == 0) {
            peers.own.postGpu(gpu.device.uuid());
        }
        return more[known.length];
    }

    /** The oldest of the contexts that this rank has used and still has; null if there is none. */
    @Nullable
    GpuContext anyGpu() {
        for (MappingCache cache : caches) {
            if (cache.gpu.isAlive()) {
                return cache.gpu;
            }
        }
        return null;
    }

    /** Null if the context is gone. Its handle may be given out again, so the latest counts. */
    @Nullable
    MappingCache cacheOf(long context) {
        MappingCache[] known = caches;
        for (int i = known.length - 1; i >= 0; i--) {
            if (known[i].gpu.context == context) {
                return known[i].gpu.isAlive() ? known[i] : null;
            }
        }
        return null;
    }

    /** Names the start of one of this rank's spans, and exports its allocation. Returns whether that could be done. */
    private boolean describe(Memory span, IpcKey key) {
        DeviceRegion region = DeviceRegion.of(span);
        key.describe(rank, region, span.address());
        key.slot = exports.slotOf(region, span.address() + span.size());
        return key.slot != IpcKey.NOT_EXPORTED;
    }

    /** A rank offloads, and serves others, in the first context whose device memory it moves. */
    private MappingCache cacheFor(Memory span, DeviceRegion region) {
        MappingCache cache = cacheOf(region.gpu());
        if (!offloadDecided && span.onDevice()) {
            offloadDecided = true;
            boolean underMps = cache.gpu.device.underMps();
            if (ipcAllowed && job.settings().get(IpcSettings.DELEGATE).orElse(!underMps)) {
                client = new OffloadClient(cache, peers, exports, nanoClock);
            }
        }
        return cache;
    }

    private IpcCopy newCopy(Memory local, DeviceRegion region, boolean isSource, Completion done) {
        IpcCopy copy = spareCopies.pollLast();
        copy = copy != null ? copy : new IpcCopy(spareCopies);
        copy.cache = cacheFor(local, region);
        copy.done = done;
        copy.region = region;
        copy.address = local.address();
        copy.bytes = local.size();
        copy.isSource = isSource;
        return copy;
    }

    /** Returns false if this rank cannot reach both ends. Only if it can is it sure that somebody will run the copy. */
    private boolean start(byte[] key, Memory local, boolean isSource, Completion done) {
        if (!(local.owner() instanceof DeviceRegion region) || local.kind() == MemoryKind.NATIVE) {
            return false;
        }
        IpcCopy copy = newCopy(local, region, isSource, done);
        copy.remote.decode(key);
        if (!copy.cache.acquire(copy.remote)) {
            copy.recycle();
            return false;
        }
        dispatch(copy);
        return true;
    }

    private boolean dispatch(IpcCopy copy) {
        if (!copy.region.isReady() || !peers.isReady(copy.remote)) {
            awaitingStreams.addLast(copy);
            return false;
        }
        if (client == null || !client.trySubmit(copy)) {
            copy.run();
        }
        return true;
    }

    /** As {@link MappingCache#collectRevoked}, for all contexts. */
    boolean collectRevoked(Collection<Runnable> due) {
        boolean again = false;
        for (MappingCache cache : caches) {
            again |= cache.collectRevoked(due, false);
        }
        return again;
    }

    private final class Path implements ZeroCopyPath {
        private final boolean withinRank;
        private final IpcKey remote = new IpcKey();

        // The last question to crossesPcie, and its answer.
        private long askedInode;
        private @Nullable GpuContext askedGpu;
        private boolean crossed;

        Path(boolean withinRank) {
            this.withinRank = withinRank;
        }

        @Override
        public @Nullable Registration expose(Memory local, boolean writable) {
            // A source needs no stand-in: its owner can write straight into the target, or into the target's stand-in.
            return CudaIpc.this.expose(local, withinRank, writable && local.onDevice());
        }

        @Override
        public boolean crossesPcie(byte[] key, Memory local) {
            remote.decode(key);
            GpuContext own = DeviceRegion.of(local).gpu();
            if (remote.inode != askedInode || !own.equals(askedGpu)) {
                UUID other = peers.flagsOf(remote.file()).gpu();
                askedInode = remote.inode;
                askedGpu = own;
                crossed = !other.equals(own.device.uuid()) && !own.hasNvlinkTo(other);
            }
            return crossed;
        }

        @Override
        public byte[] keyAt(byte[] key, long offset) {
            IpcKey place = new IpcKey();
            place.decode(key);
            place.address += offset;
            byte[] moved = new byte[key.length];
            place.encode(moved);
            return moved;
        }

        @Override
        public boolean copy(byte[] key, Memory local, boolean outward, Completion done) {
            return start(key, local, outward, done);
        }
    }

    /** A span that a peer may use, or a staging buffer on the GPU that stands in for one that the peer cannot map. */
    final class Exposed implements Registration {
        final IpcKey key = new IpcKey();
        private final byte[] encoded = new byte[IpcKey.BYTES];
        private final Memory span = new Memory();
        private @Nullable Memory standIn;

        /** Null if the stand-in is scratch memory. */
        private @Nullable Arena lender;

        @Override
        public byte[] key() {
            key.encode(encoded);
            return encoded;
        }

        /** Copies the span to its stand-in, if it has one, or else the other way. */
        void copy(boolean fromSpan, Completion done) {
            if (standIn == null) {
                done.complete();
                return;
            }
            IpcCopy copy = newCopy(span, DeviceRegion.of(span), fromSpan, done);
            describe(standIn, copy.remote);
            copy.remote.mappedAddress = standIn.address();
            dispatch(copy);
        }

        @Override
        public void close(boolean written, Completion done) {
            if (written && standIn != null) {
                copy(false, () -> close(false, done));
                return;
            }
            dropStandIn();
            spareRegistrations.addLast(this);
            done.complete();
        }

        private boolean stage(Memory local, GpuContext gpu) {
            boolean allowed = standInBytes + local.size() <= gpu.device.totalBytes() / STAND_IN_SHARE;
            standIn = allowed ? gpu.takeScratch(local.size()) : null;
            span.wrap(local);
            standInBytes += standIn == null ? 0 : standIn.size();
            if (standIn != null && !describe(standIn, key)) {
                dropStandIn();
            }
            // New scratch memory may lie where a peer still has freed memory mapped. Without a stand-in, that peer's
            // enqueued collective would need launches of its own.
            Arena spare = standIn == null ? gpu.stagingOfStreams() : null;
            Memory borrowed = spare == null ? null : spare.take(local.size());
            if (borrowed != null) {
                standIn = borrowed;
                lender = spare;
                describe(borrowed, key);
            }
            return standIn != null;
        }

        private void dropStandIn() {
            if (standIn != null && lender != null) {
                lender.give(standIn);
            } else if (standIn != null) {
                standInBytes -= standIn.size();
                DeviceRegion.of(standIn).gpu().giveScratch(standIn);
            }
            standIn = null;
            lender = null;
        }
    }
}
